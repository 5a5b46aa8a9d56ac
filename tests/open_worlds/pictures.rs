//! The preview, far out.

use glam::{Vec3, vec3};
use image::RgbaImage;
use tideforge::graph::{Camera, Document, SceneName};
use tideforge::presets;
use tideforge::render::{Frame, Preview};

use crate::hosts::compare::{Difference, assert_alike};
use crate::preview::{GPU, show};
use crate::support::file;
use crate::surface::seas::WEEK_S;

/// Beyond this x the preview draws from another origin. It lies 200 km out.
const BORDER: Vec3 = vec3(78.5 * 2048.0, 0.0, -120_000.0);

/// Two pictures from one eye, whose cameras look at points on each side of the border.
fn from_two_origins(preview: &mut Preview, mut document: Document) -> [RgbaImage; 2] {
    (document.scene.name, document.scene.floaters) = (SceneName::Sea, Some(Vec::new()));
    show(preview, &document);
    // Looking along -x, and down by one in four.
    let pitch_deg = 0.25_f32.atan().to_degrees();
    [-1.0, 1.0].map(|side: f32| {
        let (target, distance_m) = (BORDER + vec3(4.0, 1.0, 0.0) * side, (5.0 - side) * 17_f32.sqrt());
        document.scene.camera =
            Some(Camera { target, distance_m, pitch_deg, yaw_deg: 90.0, ..Camera::default() });
        preview.draw(&Frame { seconds: WEEK_S, ..Frame::new(&document, [160, 90]) }).unwrap();
        preview.read_image().unwrap()
    })
}

const ALIKE: Difference = Difference { whole: 0.15, worst_region: 2.0 };

#[test]
fn no_preset_pops_when_the_origin_moves() {
    let mut preview = Preview::new(&GPU);
    for name in presets::names() {
        let document = presets::load(name).unwrap();
        if document.scene.name.has_sea_level() {
            let [before, after] = from_two_origins(&mut preview, document);
            assert_alike(&format!("far_{name}"), &after, &before, ALIKE);
        }
    }
}

#[test]
fn memory_stays_where_it_is_when_the_origin_moves() {
    let document = file(serde_json::json!({ "nodes": {
        "place": { "type": "position" },
        "spots": { "type": "gradient_noise", "inputs": { "uv": "place.rest_xz", "scale": 0.6, "speed": [1, 0] } },
        "trail": { "type": "linger", "inputs": { "value": "spots.signed" }, "settings": { "cells": 64 } },
        "out": { "type": "output", "inputs": { "color": "trail" } },
    }}));
    let [before, after] = from_two_origins(&mut Preview::new(&GPU), document);
    assert!(before.rows().skip(50).flatten().any(|pixel| pixel[0] > 150));
    assert_alike("far_memory", &after, &before, ALIKE);
}
