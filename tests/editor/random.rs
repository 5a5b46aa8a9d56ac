//! Long seeded streams of input. `TIDEFORGE_STEPS` and `TIDEFORGE_SEED` make a longer or another run.

use eframe::egui::{Event, Key, MouseWheelUnit, PointerButton, Pos2, pos2, vec2};
use fastrand::Rng;
use proptest::prelude::{any, proptest};
use proptest::{collection::vec, sample::Index};
use tideforge::graph::{Document, History};

use super::driver::{ALT, CTRL, Driver, EMPTY, NONE, SHIFT};
use crate::support::cases;

const BUTTONS: [PointerButton; 3] = [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

/// Mostly on a node, a port or a text, since that is where things happen.
fn spot(driver: &Driver, random: &mut Rng, top: f32) -> Pos2 {
    let ids = driver.editor.document().graphs().flat_map(|graph| graph.nodes.keys());
    let nodes: Vec<_> = ids.filter_map(|id| driver.editor.node_rect(id)).collect();
    let texts = driver.placed_texts();
    let at = match random.u8(..10) {
        0..5 if !nodes.is_empty() => {
            let across = [0.0, 1.0, random.f32()];
            pick(random, &nodes).lerp_inside(vec2(pick(random, &across), random.f32()))
        }
        5..8 if !texts.is_empty() => pick(random, &texts).1.center(),
        _ => pos2(random.f32() * driver.size.x, random.f32() * driver.size.y),
    };
    pos2(at.x, at.y.max(top))
}

/// With `stays`, it keeps to one document: off the menus, and with no shortcut that opens or saves.
fn act(driver: &mut Driver, random: &mut Rng, stays: bool) {
    use Key::*;
    let top = if stays { 60.0 } else { 0.0 };
    let (from, to) = (spot(driver, random, top), spot(driver, random, top));
    let button = BUTTONS[random.usize(..8).saturating_sub(5)];
    let words = [
        "a", "mix", "param", "code", "ramp", "tex", "reroute", "sub", "0.5", "-1e30", "1 2 3 4", "1 2",
        "水.", "nan", "*/\"\\",
    ];
    let key =
        pick(random, &[Escape, Enter, Tab, Delete, F2, Space, Q, A, F, M, PageDown, PageUp, ArrowDown, Home]);
    let shortcut = pick(random, &[A, D, G, J, L, Z, Z, Y, Delete, S, N, E][..if stays { 9 } else { 12 }]);
    driver.modifiers = pick(random, &[NONE, NONE, NONE, NONE, NONE, NONE, SHIFT, CTRL, ALT]);
    match random.u8(..24) {
        0..4 => driver.clicks(from, button, random.usize(1..=2)),
        4..10 => driver.drag_with(from, to, button),
        10 => driver.drag_to(from, to, button),
        11 => driver.button(button, random.bool()),
        12..15 => driver.press(NONE, key),
        15..18 => driver.press(CTRL, shortcut),
        18 => driver.enter(pick(random, &words)),
        19 | 20 => {
            driver.press(NONE, Space);
            driver.enter(pick(random, &words));
        }
        21 => driver.send([[
            Event::Copy,
            Event::Cut,
            Event::Paste(driver.clipboard.clone()),
            Event::PointerGone,
        ][random.usize(..4)]
        .clone()]),
        22 => driver.scroll(
            pick(random, &[MouseWheelUnit::Line, MouseWheelUnit::Point]),
            vec2(0.0, 12.0 * random.f32() - 6.0),
        ),
        _ if stays => driver.press(NONE, Home),
        _ => {
            driver.size = pick(
                random,
                &[
                    vec2(1600.0, 940.0),
                    vec2(1600.0, 940.0),
                    vec2(900.0, 500.0),
                    vec2(120.0, 60.0),
                    vec2(1.0, 1.0),
                ],
            )
        }
    }
    driver.modifiers = NONE;
    for button in BUTTONS {
        if driver.ctx.input(|input| input.pointer.button_down(button)) && random.bool() {
            driver.button(button, false);
        }
    }
    driver.settle();
    // Random clicks must not wander over the disk. Tab and Enter can reach File > New.
    while driver.editor.is_choosing_file() || (stays && driver.shows("Don't Save")) {
        driver.press(NONE, Escape);
    }
}

#[test]
fn any_edits_fully_undone_give_back_the_original_bytes() {
    for seed in (setting("TIDEFORGE_SEED", 0)..).take(3) {
        let (mut driver, mut random) = (Driver::sample(), Rng::with_seed(seed));
        let (original, mut states) = (driver.bytes(), std::collections::BTreeSet::new());
        for _ in 0..setting("TIDEFORGE_STEPS", 150) {
            act(&mut driver, &mut random, true);
            assert_eq!(
                Document::parse(&driver.bytes(), "").unwrap().to_json(),
                driver.bytes(),
                "seed {seed}"
            );
            states.insert(driver.bytes());
        }
        assert!(states.len() > 10, "seed {seed} must really edit: {:?}", driver.texts());
        driver.hover(EMPTY);
        BUTTONS.into_iter().for_each(|b| driver.button(b, false));
        (0..3).for_each(|_| driver.press(NONE, Key::Escape));
        let (edited, mut steps) = (driver.bytes(), 0);
        while steps < 3 * states.len() + 20 && !(driver.bytes() == original && steps > 0) {
            driver.press(CTRL, Key::Z);
            steps += 1;
        }
        assert_eq!(driver.bytes(), original, "seed {seed}");
        (0..steps).for_each(|_| driver.press(CTRL, Key::Y));
        assert_eq!(driver.bytes(), edited, "seed {seed}");
    }
}

#[test]
fn no_stream_of_input_brings_the_editor_down() {
    let (mut driver, mut random) = (Driver::sample(), Rng::with_seed(setting("TIDEFORGE_SEED", 0)));
    for _ in 0..4 * setting("TIDEFORGE_STEPS", 150) {
        act(&mut driver, &mut random, false);
        assert!(!driver.shows("Internal error"), "{:?}\n{}", driver.texts(), driver.bytes());
    }
    Document::load(driver.path("graph.json")).unwrap();
}

#[test]
fn history_passes_through_every_state_in_both_directions() {
    // What to do, in which graph, and to which nodes.
    let edit = (0..6, any::<Index>(), vec(any::<Index>(), 0..6));
    proptest!(cases(40), |(seed in 0..40_u64, edits in vec(edit, 0..=40))| {
        let mut history = History::new(super::layout::tangle(12, seed));
        let mut states = vec![history.document().to_json()];
        for (step, (kind, scope, nodes)) in (0..).zip(edits) {
            let document = history.edit();
            let scopes: Vec<_> = [None].into_iter().chain(document.subgraphs.keys().cloned().map(Some)).collect();
            let scope = scope.get(&scopes).as_deref();
            let all: Vec<&String> = document.graph_in(scope).nodes.keys().collect();
            let ids: tideforge::graph::Ids =
                nodes.iter().filter(|_| !all.is_empty()).map(|node| all[node.index(all.len())].clone()).collect();
            match kind {
                0 => document.remove_nodes(scope, &ids),
                1 => drop(document.collapse(scope, &ids, |_| tideforge::graph::Node::new("graph_input"))),
                2 => drop(document.insert(scope, document.excerpt(document.graph_in(scope).part(&ids)))),
                3 => drop(ids.first().map(|id| document.rename_node(scope, id, &format!("r{step}")))),
                4 => drop(scope.map(|name| document.rename_subgraph(name, &format!("s{step}")))),
                _ => {
                    (document.size_m, _) =
                        (f64::from(step + 1), document.graph_in_mut(scope).frames.push(Default::default()))
                }
            }
            history.commit();
            states.push(history.document().to_json());
        }
        states.dedup();
        for state in states.iter().rev().skip(1) {
            history.undo();
            assert_eq!(history.document().to_json(), *state);
        }
        for state in &states[1..] {
            history.redo();
            assert_eq!(history.document().to_json(), *state);
        }
    });
}
