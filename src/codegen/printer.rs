//! The tree as text, in any dialect.

use std::borrow::Borrow;

use super::dialect::{Dialect, Precedence, Spelling, usual};
use super::tree::{Expression, Function, Kind, Module, Operation, Statement, Table};
use crate::ir::{Math, Origin, Type};

pub struct Printer<'a> {
    dialect: &'a Dialect,
    /// The names and types of parameters that every function takes first, and passes on.
    context: &'a [[&'a str; 2]],
    pub out: String,
    /// The node behind each statement, by the byte at which its line starts.
    pub origins: Vec<(usize, Origin)>,
    line_start: usize,
    depth: usize,
}

/// Whether an expression is written on one line, or its parts on lines of their own.
#[derive(Clone, Copy, PartialEq)]
enum Lines {
    One,
    Several,
}

impl<'a> Printer<'a> {
    /// It goes on from `out`.
    pub fn new(dialect: &'a Dialect, context: &'a [[&'a str; 2]], out: String) -> Self {
        Self { dialect, context, line_start: out.len(), out, origins: Vec::new(), depth: 0 }
    }

    pub fn module(&mut self, module: &Module) {
        module.tables.iter().for_each(|table| self.table(table));
        module.functions.iter().for_each(|function| self.function(function));
    }

    fn table(&mut self, Table { name, element, numbers }: &Table) {
        let rows = numbers.chunks(element.width.into());
        let [start, end] = self.dialect.table;
        self.fill(start, &[name, (self.dialect.type_name)(*element), &rows.len().to_string()]);
        let rows: Vec<Expression> = rows.map(|row| Expression::literal(*element, row)).collect();
        self.packed(rows.len(), end, |printer, i| printer.write(&rows[i], Precedence::Any, Lines::One));
        self.end_item();
    }

    fn function(&mut self, function: &Function) {
        let dialect = self.dialect;
        if let (Some(Kind::Struct(name)), [_, ..]) = (&function.result, &function.members[..]) {
            let [start, member, end] = dialect.declare_struct;
            self.fill(start, &[name]);
            self.block("", |printer| {
                for (name, kind) in &function.members {
                    printer.new_line();
                    printer.fill(member, &[name, type_name(dialect, kind)]);
                }
            });
            self.fill(end, &[name]);
            self.end_item();
        }
        self.comment(&function.doc);
        let [start, with_result, without] = dialect.function;
        let own = function.parameters.iter().map(|(name, kind)| [&**name, type_name(dialect, kind)]);
        let parameters: Vec<[&str; 2]> = self.context.iter().copied().chain(own).collect();
        self.fitted(|printer, lines| {
            printer.fill(start, &[&function.name]);
            let parameter = |printer: &mut Self, i: usize| printer.fill(dialect.parameter, &parameters[i]);
            match lines {
                Lines::One => printer.list(parameters.len(), lines, parameter),
                Lines::Several => printer.packed(parameters.len(), "", parameter),
            }
            match &function.result {
                Some(kind) => printer.fill(with_result, &[type_name(dialect, kind)]),
                None => printer.out.push_str(without),
            }
        });
        self.statements(&function.body);
        self.end_item();
    }

    fn end_item(&mut self) {
        self.new_line();
        self.new_line();
    }

    fn statements(&mut self, body: &[Statement]) {
        self.block("}", |printer| {
            for (index, statement) in body.iter().enumerate() {
                if index > 0 && matches!(statement, Statement::Comment(_)) {
                    printer.out.push('\n');
                }
                // A comment has started the line after it.
                if index == 0 || !matches!(body[index - 1], Statement::Comment(_)) {
                    printer.new_line();
                }
                printer.statement(statement);
            }
        });
    }

    fn statement(&mut self, statement: &Statement) {
        let dialect = self.dialect;
        match statement {
            Statement::Comment(text) => self.comment(text),
            Statement::Let { name, kind, value, is_mutable, origin } => {
                self.origins.push((self.line_start, *origin));
                let pattern = if *is_mutable { dialect.variable } else { dialect.constant };
                self.fill(pattern, &[name, type_name(dialect, kind)]);
                self.between(["", ";"], value);
            }
            Statement::Set { place, value } | Statement::Add { place, value } => {
                self.write(place, Precedence::Any, Lines::One);
                self.between(
                    [if let Statement::Set { .. } = statement { " = " } else { " += " }, ";"],
                    value,
                );
            }
            Statement::Loop { count, body } => {
                self.fill(dialect.loop_start, &[&count.to_string()]);
                self.statements(body);
            }
            Statement::BreakUnless(test) => {
                self.out.extend([dialect.if_start[0], "!"]);
                self.write(test, Precedence::Atom, Lines::One);
                self.out.push_str(dialect.if_start[1]);
                self.only_statement("break;");
            }
            Statement::DiscardIf(test) => {
                self.between(dialect.if_start, test);
                self.only_statement("discard;");
            }
            Statement::Return(value) => self.between(dialect.returned, value),
        }
    }

    fn only_statement(&mut self, text: &str) {
        self.block("}", |printer| {
            printer.new_line();
            printer.out.push_str(text);
        });
    }

    fn between(&mut self, [before, after]: [&str; 2], value: &Expression) {
        self.out.push_str(before);
        self.part(value, Precedence::Any, Lines::Several);
        self.out.push_str(after);
    }

    /// Each line of the text as a paragraph, and then a new line. The text may be a user's, so it keeps only what
    /// no language and no preprocessor gives a meaning in a comment.
    fn comment(&mut self, text: &str) {
        let is_safe = |c: char| c.is_alphanumeric() || ".,;:'`()[]-+=/%?!&°²³×’".contains(c);
        for line in text.lines().filter(|line| line.contains(is_safe)) {
            self.out.push_str("//");
            for word in line.split(|c| !is_safe(c)).filter(|word| !word.is_empty()) {
                if self.out.len() - self.line_start + word.len() >= self.dialect.line_width {
                    self.new_line();
                    self.out.push_str("//");
                }
                self.out.extend([" ", word]);
            }
            self.new_line();
        }
    }

    /// An indented list of short items, with as many on a line as fit.
    fn packed(&mut self, count: usize, end: &str, item: impl Fn(&mut Self, usize)) {
        self.block(end, |printer| {
            for index in 0..count {
                let write = |printer: &mut Self, lines| {
                    if lines == Lines::One {
                        printer.out.push(' ')
                    } else {
                        printer.new_line()
                    }
                    item(printer, index);
                    printer.out.push(',');
                };
                if index == 0 { write(printer, Lines::Several) } else { printer.fitted(write) }
            }
        });
    }

    /// Writes something on one line if it fits there, with room for what ends a statement.
    fn fitted(&mut self, write: impl Fn(&mut Self, Lines)) {
        let start = self.out.len();
        write(self, Lines::One);
        if self.out.len() - self.line_start + 2 > self.dialect.line_width {
            self.out.truncate(start);
            write(self, Lines::Several);
        }
    }

    /// Part of something that is being written on so many lines.
    fn part(&mut self, expression: &Expression, place: Precedence, lines: Lines) {
        match lines {
            Lines::One => self.write(expression, place, lines),
            Lines::Several => self.fitted(|printer, lines| printer.write(expression, place, lines)),
        }
    }

    /// `place` is the loosest that it may bind without brackets. It recurses only as deep as a statement is long.
    fn write(&mut self, expression: &Expression, place: Precedence, lines: Lines) {
        match expression {
            Expression::Number(scalar, number) => {
                let digits = (self.dialect.number)(*scalar, number.abs());
                match (*number < 0.0, place) {
                    (true, Precedence::Atom) => self.out.extend(["(-", &digits, ")"]),
                    (true, _) => self.out.extend(["-", &digits]),
                    (false, _) => self.out.push_str(&digits),
                }
            }
            Expression::Name(name) => self.out.push_str(name),
            Expression::Operation(operation, ty, operands) => {
                self.operation(*operation, *ty, operands, place, lines)
            }
            Expression::Call(name, arguments) if self.context.is_empty() => self.call(name, arguments, lines),
            Expression::Call(name, arguments) => {
                let context = self.context.iter().map(|[name, _]| Expression::name(name));
                self.call(name, &context.chain(arguments.iter().cloned()).collect::<Vec<_>>(), lines);
            }
            Expression::HostCall(name, arguments) => self.call(name, arguments, lines),
            Expression::Member(whole, member) => {
                self.write(whole, Precedence::Atom, lines);
                self.out.extend([".", member]);
            }
            Expression::Struct(name, members) => {
                let [start, before, end] = self.dialect.make_struct;
                let [start, end] =
                    if lines == Lines::One { [start, end] } else { [start.trim(), end.trim()] };
                self.fill(start, &[name]);
                self.list(members.len(), lines, |printer, i| {
                    printer.fill(before, &[&members[i].0]);
                    printer.part(&members[i].1, argument_place(i, members.len()), lines);
                });
                self.out.push_str(end);
            }
        }
    }

    fn operation(
        &mut self,
        operation: Operation,
        ty: Type,
        operands: &[Expression],
        place: Precedence,
        lines: Lines,
    ) {
        let spelling = match ((self.dialect.operation)(operation, ty).or_else(|| usual(operation)), operation)
        {
            (Some(spelling), _) => spelling,
            (None, Operation::Exact(math)) => {
                let plain = Expression::Operation(Operation::Math(math), ty, operands.to_vec());
                return self.operation(Operation::Math(Math::Narrow), ty, &[plain], place, lines);
            }
            (None, _) => unreachable!("{} has no spelling for {operation:?}", self.dialect.name),
        };
        let is_bracketed =
            matches!(spelling, Spelling::Infix(_, own) | Spelling::Pattern(.., own) if own > place);
        self.out.extend(is_bracketed.then_some('('));
        match spelling {
            Spelling::Call(name) => self.call(&name, operands, lines),
            Spelling::Reordered(name, order) => self.call(name, &order.map(|index| &operands[index]), lines),
            Spelling::Infix(symbol, own) => {
                let [left, right] = match own {
                    Precedence::Sum => [own, Precedence::Product],
                    Precedence::Product => [own, Precedence::Unary],
                    Precedence::Comparison => [Precedence::Sum; 2],
                    _ => [Precedence::Unary; 2],
                };
                self.part(&operands[0], left, lines);
                self.depth += 1;
                if lines == Lines::One {
                    self.out.push(' ')
                } else {
                    self.new_line()
                }
                self.out.extend([symbol, " "]);
                self.part(&operands[1], right, lines);
                self.depth -= 1;
            }
            Spelling::Pattern(pattern, loosest, _) => {
                self.fill_with(&pattern, |printer, index| printer.part(&operands[index], loosest, lines));
            }
        }
        self.out.extend(is_bracketed.then_some(')'));
    }

    fn call(&mut self, name: &str, arguments: &[impl Borrow<Expression>], lines: Lines) {
        self.out.extend([name, "("]);
        if lines == Lines::Several && arguments.iter().all(|argument| argument.borrow().is_atom()) {
            return self.packed(arguments.len(), ")", |printer, i| {
                printer.write(arguments[i].borrow(), Precedence::Any, Lines::One)
            });
        }
        self.list(arguments.len(), lines, |printer, i| {
            printer.part(arguments[i].borrow(), argument_place(i, arguments.len()), lines);
        });
        self.out.push(')');
    }

    fn list(&mut self, count: usize, lines: Lines, item: impl Fn(&mut Self, usize)) {
        if lines == Lines::Several && count > 0 {
            return self.block("", |printer| {
                for index in 0..count {
                    printer.new_line();
                    item(printer, index);
                    printer.out.push(',');
                }
            });
        }
        for index in 0..count {
            self.out.push_str(if index > 0 { ", " } else { "" });
            item(self, index);
        }
    }

    /// Indented lines, and then one that starts with `end`.
    fn block(&mut self, end: &str, lines: impl FnOnce(&mut Self)) {
        self.depth += 1;
        lines(self);
        self.depth -= 1;
        self.new_line();
        self.out.push_str(end);
    }

    fn new_line(&mut self) {
        self.out.push('\n');
        self.line_start = self.out.len();
        self.out.extend(std::iter::repeat_n(self.dialect.indent, self.depth));
    }

    fn fill(&mut self, pattern: &str, texts: &[&str]) {
        self.fill_with(pattern, |printer, index| printer.out.push_str(texts[index]));
    }

    fn fill_with(&mut self, mut pattern: &str, hole: impl Fn(&mut Self, usize)) {
        while let Some(at) = pattern.bytes().position(|byte| byte == b'$') {
            self.out.push_str(&pattern[..at]);
            hole(self, usize::from(pattern.as_bytes()[at + 1] - b'0'));
            pattern = &pattern[at + 2..];
        }
        self.out.push_str(pattern);
    }
}

fn type_name<'k>(dialect: &Dialect, kind: &'k Kind) -> &'k str {
    match kind {
        Kind::Value(ty) => (dialect.type_name)(*ty),
        Kind::Struct(name) => name,
    }
}

/// WGSL would read `f(a < b, c > d)` as a template, so only the last argument may be a bare comparison.
fn argument_place(index: usize, count: usize) -> Precedence {
    if index + 1 < count { Precedence::Sum } else { Precedence::Any }
}
