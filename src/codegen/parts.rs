//! Cutting a very long function into parts. A compiler's time grows with the square of a function's length.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::names::Namer;
use super::tree::{Expression, Function, Kind, Name, Statement};

/// Below this, cutting saves little, and the text reads better whole.
const MOST_STATEMENTS_UNCUT: usize = 3000;
/// WGSL allows a struct 1,023 members, and a function 255 parameters.
const STATEMENTS_IN_A_PART: usize = 1000;
const MOST_PARTS: usize = 200;

/// Gives the function back, as calls of parts if it is long. A part returns a struct of what later ones read.
pub fn cut(mut function: Function, globals: &mut Namer, parts: &mut Vec<Function>) -> Function {
    if function.body.len() <= MOST_STATEMENTS_UNCUT {
        return function;
    }
    // What stores, drops the pixel or returns stays in the function.
    let is_work = |statement: &Statement| matches!(statement, Statement::Let { .. });
    let ending = function.body.split_off(function.body.iter().rposition(is_work).map_or(0, |last| last + 1));
    let length = STATEMENTS_IN_A_PART.max(function.body.len().div_ceil(MOST_PARTS));
    let mut bodies: Vec<Vec<Statement>> = vec![Vec::new()];
    let mut is_adding = false;
    for statement in std::mem::take(&mut function.body) {
        // A total stays with its loop, and a heading with what follows it.
        let may_start = is_work(&statement) && !is_adding;
        is_adding = matches!(statement, Statement::Let { is_mutable: true, .. } | Statement::Comment(_));
        match bodies.last_mut() {
            Some(body) if !may_start || body.len() < length => body.push(statement),
            _ => bodies.push(vec![statement]),
        }
    }
    bodies.push(ending);

    // The part that declares each name; `None` for a parameter.
    let mut homes: FxHashMap<Name, (Option<usize>, Kind)> =
        function.parameters.iter().map(|(name, kind)| (name.clone(), (None, kind.clone()))).collect();
    let (mut imports, mut exports) = (Vec::new(), vec![BTreeMap::new(); bodies.len()]);
    for (part, body) in bodies.iter().enumerate() {
        let mut read = BTreeSet::new();
        let mut note = |name: &Name| read.extend(homes.contains_key(name).then(|| name.clone()));
        body.iter().for_each(|statement| names_in_statement(statement, &mut note));
        for (name, (home, kind)) in read.iter().map(|name| (name, &homes[name])) {
            home.iter().for_each(|&home| drop(exports[home].insert(name.clone(), kind.clone())));
        }
        imports.push(read);
        for statement in body {
            if let Statement::Let { name, kind, .. } = statement {
                homes.insert(name.clone(), (Some(part), kind.clone()));
            }
        }
    }

    let mut results: Vec<(Name, Kind)> = Vec::new();
    let constant = |name: &Name, kind: &Kind, value| Statement::Let {
        name: name.clone(),
        kind: kind.clone(),
        value,
        is_mutable: false,
        origin: Default::default(),
    };
    homes.keys().for_each(|name| globals.reserve(name));
    let last = bodies.len() - 1;
    for (part, ((body, imports), exports)) in bodies.into_iter().zip(imports).zip(exports).enumerate() {
        let (mut parameters, mut start) = (BTreeMap::new(), Vec::new());
        for (name, (home, kind)) in imports.iter().map(|name| (name, &homes[name])) {
            let (passed, passed_kind) =
                home.map_or((name.clone(), kind.clone()), |home| results[home].clone());
            start.extend(home.map(|_| constant(name, kind, Expression::Name(passed.clone()).member(name))));
            parameters.insert(passed, passed_kind);
        }
        start.extend(body);
        if part == last {
            function.body.append(&mut start);
            break;
        }
        let name = globals.name(&format!("{}_part", function.name));
        let (result_struct, result) = (globals.type_name(&name), globals.name("part"));
        let call = Expression::Call(name.clone(), parameters.keys().cloned().map(Expression::Name).collect());
        let kind = Kind::Struct(result_struct.clone());
        function.body.push(constant(&result, &kind, call));
        results.push((result, kind));
        let members =
            exports.into_iter().map(|(name, kind)| (name.clone(), kind, Expression::Name(name))).collect();
        parts.push(Function::returning(
            name,
            Some(result_struct),
            parameters.into_iter().collect(),
            start,
            members,
        ));
    }
    function
}

fn names_in_statement(statement: &Statement, visit: &mut impl FnMut(&Name)) {
    match statement {
        Statement::Comment(_) => {}
        Statement::Loop { body, .. } => {
            body.iter().for_each(|statement| names_in_statement(statement, visit))
        }
        Statement::Let { value, .. } | Statement::Set { value, .. } | Statement::Add { value, .. } => {
            names_in(value, visit)
        }
        Statement::BreakUnless(value) | Statement::DiscardIf(value) | Statement::Return(value) => {
            names_in(value, visit)
        }
    }
}

fn names_in(expression: &Expression, visit: &mut impl FnMut(&Name)) {
    if let Expression::Name(name) = expression {
        visit(name);
    }
    expression.parts().for_each(|part| names_in(part, visit));
}
