//! Takes each node through its rule, in an order that lets nodes read Main's normal and refraction.

use std::cell::RefCell;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::canvas;
use super::parse::{Link, Record, Source, excerpt};
use super::preview;
use super::rule::{Context, Outputs, Rule};
use super::rules::{code, material, maths, properties, scene, textures};
use crate::graph::Numbers;
use crate::import::Imported;
use crate::import::draft::document::Remark;
use crate::import::draft::{Draft, Value, sketch};
use crate::import::unity::Project;

const OFFSET_INPUTS: [&str; 2] = ["voffset", "disp"];

struct Translator<'a> {
    context: Context<'a>,
    /// Whether the offset needs its own copy of each node.
    has_rest_copy: Vec<bool>,
    /// By node, and whether it is that copy.
    outputs: FxHashMap<(usize, bool), Outputs>,
    /// With the id of the node that each is about.
    remarks: RefCell<Vec<(String, Remark)>>,
}

/// For each node, whether it or anything that feeds it passes a test.
fn downstream(source: &Source, test: impl Fn(&Record) -> bool) -> Vec<bool> {
    source.nodes.iter().fold(Vec::new(), |mut passed, node| {
        passed.push(test(node) || node.sources().any(|from| passed[from]));
        passed
    })
}

/// What the user called a node.
fn given_name<'t>(record: &Record<'t>) -> Option<&'t str> {
    let is_chosen = |name: &&str| !name.trim_start_matches('_').starts_with("node_");
    let fields = &record.fields;
    match record.kind {
        "Final" => Some("out"),
        "Set" => fields.text("varname"),
        _ => fields.text("ptlb").or(fields.text("ptin")).or(fields.text("varname").filter(is_chosen)),
    }
}

fn feeding(source: &Source, inputs: &[&str]) -> Vec<bool> {
    let effective = inputs.iter().filter(|input| material::has_effect(source, input));
    source.upstream(effective.filter_map(|input| source.nodes[source.main].link(input)?.from))
}

fn moving(source: &Source) -> Vec<bool> {
    let runs_on_time = |node: &Record, input: &str| node.link(input).is_none();
    downstream(source, |node| match node.kind {
        "Panner" => runs_on_time(node, "DIST"),
        "Rotator" => runs_on_time(node, "ANG"),
        kind => kind == "Time",
    })
}

fn lookups(source: &Source) -> Vec<bool> {
    let angles = downstream(source, |node| matches!(node.kind, "Fresnel" | "LightVector" | "HalfVector"));
    let places =
        downstream(source, |node| matches!(node.kind, "TexCoord" | "ScreenPos" | "FragmentPosition"));
    angles.into_iter().zip(places).map(|(is_angle, is_place)| is_angle && !is_place).collect()
}

/// Passes what is true of a sampler on to the texture asset that it reads.
fn with_assets(source: &Source, mut facts: Vec<bool>) -> Vec<bool> {
    for (index, node) in source.nodes.iter().enumerate() {
        if let Some(asset) = node.link("TEX").and_then(|link| link.from) {
            facts[asset] |= facts[index];
        }
    }
    facts
}

pub fn translate(source: &Source, path: &Path, project: &Project) -> Imported {
    let mut translator = Translator::new(source, project, preview::is_water(source, path));
    let main = &source.nodes[source.main];
    translator.run(&translator.context.feeds_offset.clone(), true);
    translator.run(&feeding(source, &["normal"]), false);
    translator.context.normal = translator.after("normal", material::normal);
    translator.run(&feeding(source, &["refract"]), false);
    translator.context.refracted_uv = translator.after("refract", material::refracted_uv);

    let is_done = |index: usize| translator.outputs.contains_key(&(index, true));
    let is_shading =
        |link: &&Link| !(OFFSET_INPUTS.contains(&link.input) && material::has_effect(source, link.input));
    let shading = main.links.iter().filter(is_shading).filter_map(|link| link.from);
    let left = (0..source.nodes.len()).filter(|&index| index != source.main && !is_done(index));
    translator.run(&source.upstream(left.chain(shading)), false);

    translator.context.draft.start_material();
    let at_rest = translator.main_rule(true, &OFFSET_INPUTS);
    let offset = material::offset(&at_rest);
    translator.finish(at_rest);
    let shading: Vec<&str> = main.links.iter().filter(is_shading).map(|link| link.input).collect();
    let rule = translator.main_rule(false, &shading);
    material::output(&rule, offset);
    translator.report_broken_links(&rule);
    translator.finish(rule);
    translator.into_imported(path)
}

impl<'a> Translator<'a> {
    fn new(source: &'a Source<'a>, project: &'a Project, is_water: bool) -> Self {
        let draft = Draft::default();
        let mut names = vec![None; source.nodes.len()];
        // Main first, then properties, since a parameter's id is its public name.
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_key(|&i| (i != source.main, source.nodes[i].fields.text("ptlb").is_none()));
        order
            .into_iter()
            .for_each(|i| names[i] = given_name(&source.nodes[i]).map(|name| draft.reserve(name)));
        let inputs: Vec<&str> = source.nodes[source.main].links.iter().map(|link| link.input).collect();
        let feeds_offset = feeding(source, &OFFSET_INPUTS);
        let context = Context {
            source,
            project,
            draft,
            is_used: feeding(source, &inputs),
            is_displaced: feeds_offset.contains(&true),
            feeds_offset,
            is_water,
            is_moving: with_assets(source, moving(source)),
            is_lookup: with_assets(source, lookups(source)),
            follows_screen: downstream(source, |node| node.kind == "ScreenPos"),
            reads_alpha: properties::alpha_readers(&source.nodes),
            normal: None,
            refracted_uv: None,
            properties: RefCell::default(),
            names: names.into(),
        };
        Self {
            context,
            has_rest_copy: downstream(source, scene::differs_at_rest),
            outputs: FxHashMap::default(),
            remarks: RefCell::default(),
        }
    }

    /// Translates the chosen nodes, where they are not done yet.
    fn run(&mut self, chosen: &[bool], for_offset: bool) {
        for index in (0..chosen.len()).filter(|&index| chosen[index]) {
            let at_rest = for_offset && self.has_rest_copy[index];
            if !self.outputs.contains_key(&(index, at_rest)) {
                let outputs = self.node(index, at_rest);
                self.outputs.insert((index, at_rest), outputs);
            }
        }
    }

    fn move_to(&self, index: usize) {
        let record = &self.context.source.nodes[index];
        self.context.draft.move_to(canvas::position(self.context.source, record), record.id);
    }

    fn rule(&self, index: usize, at_rest: bool, is_wanted: impl Fn(&str) -> bool) -> Rule<'_> {
        let record = &self.context.source.nodes[index];
        let (id, remarks, inputs) = (RefCell::default(), RefCell::default(), Vec::new());
        let mut rule = Rule {
            context: &self.context,
            record,
            fields: &record.fields,
            index,
            at_rest,
            inputs,
            id,
            remarks,
        };
        for link in record.links.iter().filter(|link| is_wanted(link.input)) {
            let key = link.from.map(|from| (from, at_rest && self.has_rest_copy[from]));
            let Some(outputs) = key.and_then(|key| self.outputs.get(&key)).filter(|_| !rule.has(link.input))
            else {
                continue;
            };
            let named = outputs.iter().find(|(id, _)| *id == link.output);
            if named.is_none() && outputs.len() > 1 {
                let (output, first) = (excerpt(link.output), outputs[0].0);
                rule.remark(format!(
                    "node {} has no output `{output}`, so its {first} is read",
                    link.from_id
                ));
            }
            rule.inputs.extend(named.or(outputs.first()).map(|(_, value)| (link.input, value.clone())));
        }
        rule
    }

    fn main_rule(&self, at_rest: bool, inputs: &[&str]) -> Rule<'_> {
        self.rule(self.context.source.main, at_rest, |input| {
            inputs.contains(&input) && material::has_effect(self.context.source, input)
        })
    }

    /// Works on one of Main's inputs, beside the node that feeds it.
    fn after(&self, input: &str, make: fn(&Rule) -> Option<Value>) -> Option<Value> {
        self.move_to(self.context.source.nodes[self.context.source.main].link(input)?.from?);
        let rule = self.main_rule(false, &[input]);
        let value = make(&rule);
        self.finish(rule);
        value
    }

    fn node(&self, index: usize, at_rest: bool) -> Outputs {
        self.move_to(index);
        let rule = self.rule(index, at_rest, |_| true);
        let families = [maths::translate, properties::translate, textures::translate, scene::translate];
        let mut outputs = match families.into_iter().find_map(|rules| rules(&rule)) {
            Some(outputs) => outputs,
            None if rule.record.kind == "Code" => code::hlsl(&rule),
            None => code::unknown(&rule),
        };
        if let Some(numbers) = scene::stand_in_at_rest(rule.record).filter(|_| at_rest) {
            outputs = hold_still(&rule, &outputs, numbers);
        }
        self.report_broken_links(&rule);
        self.finish(rule);
        outputs
    }

    fn report_broken_links(&self, rule: &Rule) {
        for link in rule.record.links.iter().filter(|link| link.from.is_none()) {
            rule.remark(format!(
                "its input {} was linked to node {}, which is missing",
                excerpt(link.input),
                link.from_id
            ));
        }
        if rule.record.text.contains(char::REPLACEMENT_CHARACTER) {
            rule.remark("its label or comment is not UTF-8, so some letters are lost");
        }
    }

    fn finish(&self, rule: Rule) {
        let id = rule.id.into_inner();
        if let (Some(id), Some(comment)) = (&id, rule.fields.text("cmnt")) {
            self.context.draft.edit(id, |entry| entry.node.comment = comment.to_owned());
        }
        let id = id.unwrap_or("out".to_owned());
        self.remarks
            .borrow_mut()
            .extend(rule.remarks.into_inner().into_iter().map(|remark| (id.clone(), remark)));
    }

    fn into_imported(self, path: &Path) -> Imported {
        let Context { source, project, draft, is_water, .. } = self.context;
        let middle_y = canvas::position(source, &source.nodes[source.main])[1] + 200.0;
        let mut imported =
            draft.into_imported(self.remarks.into_inner(), canvas::material_frame(source), middle_y);
        canvas::describe(&mut imported.document, source, project, path);
        preview::set_scene(&mut imported.document, source, is_water);
        imported
    }
}

/// Replaces a node that needs a pixel with a constant.
fn hold_still(rule: &Rule, outputs: &Outputs, numbers: [f64; 4]) -> Outputs {
    if let Some(id) = rule.id.take() {
        rule.edit(&id, |entry| entry.is_kept = false);
    }
    let kind = rule.record.kind;
    rule.lose(
        format!("floaters cannot see {kind}, so in the offset this constant stands in for it"),
        rule.record.text,
    );
    let width = outputs[0].1.width();
    let constant = Numbers::new(&numbers[..width.into()]).unwrap_or(0.0.into());
    let whole = rule.main(sketch("constant").with("value", constant)).first(width);
    let part = |(index, (id, _)): (usize, &(&'static str, Value))| match index {
        _ if index == 0 || width == 1 => (*id, whole.clone()),
        _ if index <= width.into() => (*id, rule.component(&whole, index - 1)),
        _ => (*id, numbers[3].into()),
    };
    outputs.iter().enumerate().map(part).collect()
}
