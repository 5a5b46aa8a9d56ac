//! naga's expressions, as the IR's.

use std::cell::OnceCell;

use naga::{Expression, Handle, Module, ScalarKind, TypeInner};

use super::data::{Data, Outcome};
use super::{arithmetic, built_ins, textures};
use crate::ir::Builder;
use crate::nodes::site::Site;

/// In one array or struct.
const MAX_ARRAY_COMPONENTS: u32 = 2048;

/// What one call of a function can see.
pub(super) struct Scope<'a, 'c> {
    pub site: &'a Site<'a>,
    pub constants: &'c Constants<'a, 'c>,
    pub function: &'c naga::Function,
    pub info: &'c naga::valid::FunctionInfo,
    pub arguments: Vec<Data<'a>>,
    pub first_variable: usize,
    pub emitted: Vec<Option<Data<'a>>>,
}

impl<'a> Scope<'a, '_> {
    /// An expression that was emitted, or one that needs no emitting.
    pub fn get(&self, variables: &[Data<'a>], handle: Handle<Expression>) -> Outcome<Data<'a>> {
        self.emitted[handle.index()].clone().map_or_else(|| self.evaluate(variables, handle), Ok)
    }

    pub fn evaluate(&self, variables: &[Data<'a>], handle: Handle<Expression>) -> Outcome<Data<'a>> {
        let (b, types) = (self.site.b, &self.constants.module.types);
        let get = |handle| self.get(variables, handle);
        let value = |handle| get(handle)?.value();
        let kind = |handle: Handle<Expression>| {
            self.info[handle].ty.inner_with(types).scalar_kind().unwrap_or(ScalarKind::Float)
        };
        let expression = &self.function.expressions[handle];
        Ok(match *expression {
            Expression::FunctionArgument(index) => self.arguments[index as usize].clone(),
            Expression::GlobalVariable(variable) => Data::Pointer(variable.index(), Vec::new()),
            Expression::LocalVariable(variable) => {
                Data::Pointer(self.first_variable + variable.index(), Vec::new())
            }
            Expression::Load { pointer } => match get(pointer)? {
                Data::Pointer(variable, indices) => {
                    indices.iter().fold(variables[variable].clone(), |data, &index| data.part(index))
                }
                _ => return Err("it reads through something that is no pointer"),
            },
            Expression::AccessIndex { base, index } => get(base)?.part(b.of(index)),
            Expression::Access { base, index } => get(base)?.part(value(index)?),
            Expression::Swizzle { size, vector, pattern } => {
                let vector = value(vector)?;
                let picked: Vec<_> =
                    pattern[..size as usize].iter().map(|&pick| vector.at(pick as u8)).collect();
                Data::Value(b.compose(&picked))
            }
            Expression::Unary { op, expr } => Data::Value(arithmetic::unary(op, value(expr)?)),
            Expression::Binary { op, left, right } => {
                arithmetic::binary(op, kind(left), &get(left)?, &get(right)?)?
            }
            Expression::Select { condition, accept, reject } => {
                get(accept)?.or_else(value(condition)?, &get(reject)?)
            }
            Expression::Relational { fun, argument } => {
                Data::Value(arithmetic::relational(fun, value(argument)?)?)
            }
            Expression::As { expr, target } if kind(expr) == target.kind => get(expr)?,
            Expression::As { expr, target } => {
                Data::Value(arithmetic::convert(value(expr)?, kind(expr), target.kind))
            }
            Expression::Bitcast { expr, .. } => Data::Value(arithmetic::bitcast(value(expr)?, kind(handle))),
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let [a, b, c, d] = [Some(arg), arg1, arg2, arg3].map(|given| get(given.unwrap_or(arg)));
                built_ins::call(fun, kind(arg), [a?, b?, c?, d?])?
            }
            Expression::Derivative { axis, expr, .. } => {
                let [x, y] = [0, 1].map(|axis| value(expr).map(|value| value.screen_slope(axis)));
                Data::Value(match axis {
                    naga::DerivativeAxis::X => x?,
                    naga::DerivativeAxis::Y => y?,
                    naga::DerivativeAxis::Width => x?.abs() + y?.abs(),
                })
            }
            Expression::ImageSample { .. } | Expression::ImageLoad { .. } | Expression::ImageQuery { .. } => {
                Data::Value(textures::read(self.site, expression, &get)?)
            }
            _ => self.constants.construct(expression, &get)?,
        })
    }
}

/// A module's constants, each built when it is first read.
pub(super) struct Constants<'a, 'c> {
    b: &'a Builder,
    module: &'c Module,
    built: Vec<OnceCell<Outcome<Data<'a>>>>,
}

impl<'a, 'c> Constants<'a, 'c> {
    pub fn new(b: &'a Builder, module: &'c Module) -> Self {
        Self { b, module, built: vec![OnceCell::new(); module.global_expressions.len()] }
    }

    pub fn initial(&self, variable: &naga::GlobalVariable) -> Outcome<Data<'a>> {
        variable.init.map_or_else(|| self.zero(variable.ty), |init| self.global(init))
    }

    /// The expressions that constants are made of, in a function or outside one.
    fn construct(
        &self,
        expression: &Expression,
        get: &dyn Fn(Handle<Expression>) -> Outcome<Data<'a>>,
    ) -> Outcome<Data<'a>> {
        Ok(match *expression {
            Expression::Literal(literal) => Data::Value(arithmetic::literal(self.b, literal)?),
            Expression::Constant(constant) => self.global(self.module.constants[constant].init)?,
            Expression::ZeroValue(ty) => self.zero(ty)?,
            Expression::Splat { size, value } => Data::Value(get(value)?.value()?.widen(size as u8)),
            Expression::Compose { ty, ref components } => {
                self.check_size(ty)?;
                let parts: Data = components.iter().map(|&part| get(part)).collect::<Outcome<_>>()?;
                match self.module.types[ty].inner {
                    TypeInner::Vector { .. } => Data::Value(self.b.compose(&parts.leaves())),
                    _ => parts,
                }
            }
            _ => return Err("it uses an expression that needs a GPU"),
        })
    }

    fn global(&self, handle: Handle<Expression>) -> Outcome<Data<'a>> {
        let build = || self.construct(&self.module.global_expressions[handle], &|part| self.global(part));
        self.built[handle.index()].get_or_init(build).clone()
    }

    fn check_size(&self, ty: Handle<naga::Type>) -> Outcome<()> {
        let fits = self.module.types[ty].inner.size(self.module.to_ctx()) <= 4 * MAX_ARRAY_COMPONENTS;
        if fits { Ok(()) } else { Err("it has an array too large to unroll") }
    }

    pub fn zero(&self, ty: Handle<naga::Type>) -> Outcome<Data<'a>> {
        self.check_size(ty)?;
        let vector = |scalar: naga::Scalar, width: u8| {
            Data::Value(self.b.literal(arithmetic::held_as(scalar.kind), &[0.0]).widen(width))
        };
        let repeated = |part: Data<'a>, count: usize| std::iter::repeat_n(part, count).collect();
        Ok(match self.module.types[ty].inner {
            TypeInner::Scalar(scalar) => vector(scalar, 1),
            TypeInner::Vector { size, scalar } => vector(scalar, size as u8),
            TypeInner::Matrix { columns, rows, scalar } => {
                repeated(vector(scalar, rows as u8), columns as usize)
            }
            TypeInner::Array { base, size: naga::ArraySize::Constant(count), .. } => {
                repeated(self.zero(base)?, count.get() as usize)
            }
            TypeInner::Struct { ref members, .. } => {
                members.iter().map(|member| self.zero(member.ty)).collect::<Outcome<_>>()?
            }
            _ => return Err("it uses a type that needs a GPU"),
        })
    }
}
