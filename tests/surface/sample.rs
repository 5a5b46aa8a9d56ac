use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use glam::{Vec2, Vec3};
use serde_json::{Value as Json, json};
use tideforge::SurfacePoint;

use super::seas::Sea;
use crate::support::{Ran, file, graph, tideforge};

fn sample(arguments: &[&str], stdin: &str) -> Ran {
    tideforge(Path::new("."), &[&["sample", "gerstner_floaters"], arguments].concat(), stdin)
}

pub fn parsed(stdout: &str) -> Vec<SurfacePoint> {
    let point = |line: &str| {
        let json: Json = serde_json::from_str(line).unwrap();
        let vector = |key: &str| serde_json::from_value::<Vec3>(json[key].clone()).unwrap();
        SurfacePoint { position: vector("position"), normal: vector("normal"), velocity: vector("velocity") }
    };
    stdout.lines().map(point).collect()
}

fn started() -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tideforge"));
    command
        .args(["sample", "gerstner_floaters"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command.spawn().unwrap()
}

#[test]
fn it_answers_for_points_and_for_particles_at_a_time_and_a_level() {
    let (folder, sea) = (tempfile::tempdir().unwrap(), Sea::random(1, 1, 0.8, 2.0));
    std::fs::write(folder.path().join("sea.json"), sea.document().to_json()).unwrap();
    let xz = Vec2::new(-3.5, 20.0);
    for (flags, expected) in [(&[][..], sea.at(xz, -2.5)), (&["--rest"], sea.particle(xz.as_dvec2(), -2.5))] {
        let arguments = [&["sample", "sea.json", "--time", "-2.5", "--level", "-40"], flags].concat();
        let [point] = parsed(&tideforge(folder.path(), &arguments, "-3.5 20").stdout)[..] else { panic!() };
        assert!((point.position + Vec3::Y * 40.0).distance(expected.position.as_vec3()) < 1e-4);
        assert!(point.normal.distance(expected.normal.as_vec3()) < 1e-3);
        assert!(point.velocity.distance(expected.velocity.as_vec3()) < 1e-3);
    }
}

#[test]
fn a_line_may_have_its_own_time() {
    let at = |seconds: &str, line: &str| sample(&["--time", seconds], line).stdout;
    // An `f32` could not hold the last time.
    let clean = [at("0.5", "1.5 2"), at("7", "3 4"), at("604800.01", "3 4")].concat();
    for text in [
        "1.5 2 0.5\n3 4\n3 4 604800.01",
        "1.5, 2, 0.5 s\n3,4,\n(3, 4, 604800.01)",
        "1,5;2;0,5\n3;4;7\n3;4;604800,01",
        "1,5 2 0,5\n3 4 7s\n3\t4\t604800,01",
        "Time (s),name,z,x\n0.5,buoy,2,1.5\n7,boat,4,3\n604800.01,boat,4,3",
        "# x z t\n1.5 2 0.5\n3 4 7\n3 4 604800.01",
    ] {
        let ran = sample(&["--time", "7"], text);
        assert_eq!((&*ran.stderr, &ran.stdout), ("", &clean), "{text:?}");
    }
    #[cfg(feature = "render")]
    {
        let on_gpu = parsed(&sample(&["--gpu", "--time", "7"], "1.5 2 0.5\n3 4\n3 4 604800.01").stdout);
        let is_near = |(a, b): (&SurfacePoint, SurfacePoint)| a.position.distance(b.position) < 1e-3;
        assert!(on_gpu.len() == 3 && on_gpu.iter().zip(parsed(&clean)).all(is_near));
    }
}

#[test]
fn it_gives_the_velocity_at_a_depth() {
    let (folder, sea) = (tempfile::tempdir().unwrap(), Sea::random(1, 1, 0.8, 2.0));
    std::fs::write(folder.path().join("sea.json"), sea.document().to_json()).unwrap();
    let run =
        |depth: &str| tideforge(folder.path(), &["sample", "sea.json", "--rest", "--depth", depth], "1 2 3");
    let expected = sea.velocity_below([1.0, 2.0].into(), 1.5, 3.0).as_vec3();
    assert!(parsed(&run("1.5").stdout)[0].velocity.distance(expected) < 1e-3);
    assert!(run("-1").stderr.contains("a depth counts down from 0 at the surface"));
}

#[test]
fn it_reads_lines_as_people_write_them() {
    let clean = sample(&[], "1 2\n-3.5 40\n5 6\n7 8\n").stdout;
    assert_eq!(clean.lines().count(), 4);
    assert_eq!(sample(&[], "\u{feff}1,2\r\n\r\n  -3.5 ,\t4e1 \r\n+5\t\t6.\n \n7   8").stdout, clean);
    assert_eq!(sample(&[], "\"1\",\"2\"\r-3.5;40\r,\r5,6,\r7 8\r").stdout, clean);
    let nothing = sample(&[], "");
    assert_eq!((nothing.status, nothing.stdout.as_str()), (Some(0), ""));
}

#[test]
fn it_reads_tables_as_spreadsheets_and_scripts_save_them() {
    let clean = sample(&[], "1.5 2.25\n-1234.5 0.125\n").stdout;
    for text in [
        "x,z\n1.5,2.25\n-1234.5,0.125\n\u{1a}",
        "1,5;2,25\n-1234,5;0,125",
        "1,500;2,250\n-1.234,5;0,125",
        "sep=;\nBuoys, 4 May 2024;\n;\nX (m);Z (m)\n1,5;2,25\nX (m);Z (m)\n−1\u{a0}234,5;0,125",
        "1,5\t2,25\n-1 234,5\t0,125",
        "1,5 2,25\n-1234,5 1,25E-01",
        "\"1,5\",\"2,25\"\n\"-1234,5\",\"0,125\"",
        "east,north\n1.5 m,2.25m\n\"-1,234.5\",.125",
        "# z x\n2.25 1.5\n# the far one\n0.125 -1'234.5",
        "Z (m) X (m)\n2.25 1.5\n0.125 -1234.5",
        ",name,posX,posY,posZ,note\n0,Red buoy,1.5,9,2.25,\n1,\"Boat, old\",-1234.5,9,0.125",
        "x\ty\tdepth\n1.5\t2.25\t\n-1234.5\t0.125\t3",
        "(1.5, 2.25),\n[-1234.5, 0.125]",
        ",1.5,2.25,\n| -1234.5 | 0.125 |",
    ] {
        let ran = sample(&[], text);
        assert_eq!((&*ran.stderr, &ran.stdout), ("", &clean), "{text:?}");
    }
}

#[test]
fn it_refuses_what_could_be_read_two_ways_with_the_cause() {
    for (text, cause) in [
        ("1,234\t5", "line 1: the mark in `1,234` could part thousands or decimals"),
        ("0.5;1\n1,234;5", "line 2: the mark in `1,234`"),
        ("1.234;5\n2,5;1", "line 2: the mark in `1.234`"),
        ("2,5\t1\n3,5\t", "line 2: `3,5` is one number"),
        ("1,5,2,25", "line 1: expected x, z and perhaps a time, but \"1,5,2,25\" has other cells"),
        ("id,x,z\n1,1,5,2,25", "line 2: the header has 3 columns"),
        ("id,x,z\n1,,2", "line 2: a coordinate is empty"),
        ("x (cm),z (cm)\n1,2", "line 1: its x and z are in cm"),
        ("x,z,time (ms)\n1,2,3", "line 1: its times are in ms"),
        ("x,z,t,time\n1,2,3,4", "line 1: it has more than one column of times"),
        ("x,z,t\n1,2,", "line 2: its time is empty"),
        ("t,x,z\n12:30,1,2", "line 2: `12:30` is not a number of seconds"),
        ("x z\n1 2 3", "line 2: the header has 2 columns"),
        ("1 2 3m", "line 1: expected x, z and perhaps a time"),
        ("1 2 inf", "line 1: `inf` is not a number"),
        ("1O 2\n1 2", "line 1: `1O` is not a number"),
        ("1O 2O\n1 2", "line 1: `1O` is not a number"),
        ("#N/A,#DIV/0!\n1,2", "line 1: `#N/A` is not a number"),
        ("1,2\n####,2", "line 2: `####` is not a number"),
        ("no points", "line 1: `no` is not a number"),
    ] {
        let ran = sample(&[], text);
        assert!(ran.status == Some(1) && ran.stderr.contains(cause), "{text:?}: {}", ran.stderr);
    }
}

#[test]
fn it_reads_utf_16_and_lines_that_arrive_in_pieces() {
    let mut child = started();
    let bytes: Vec<u8> = "\u{feff}1 2\r\n-3.5 40\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (mut stdin, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut text = String::new();
    for piece in [&bytes[..17], &bytes[17..]] {
        stdin.write_all(piece).unwrap();
        text += &(answers.next().unwrap().unwrap() + "\n");
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
    assert_eq!(text, sample(&[], "1 2\n-3.5 40\n").stdout);
}

#[test]
fn it_names_the_line_that_it_cannot_read_after_answering_those_before() {
    let long = "1".repeat(5000);
    for bad in ["1", "1 2 3 4", "1,5,2,5", "1,,2", "1,5;", "1,", "1,234 5", "x z", "nan 0", "1e39 0", &long] {
        let ran = sample(&[], &format!("0 0\n\n{bad}\n1 1\n"));
        assert_eq!((ran.status, ran.stdout.lines().count()), (Some(1), 1), "{bad}");
        assert!(ran.stderr.contains("line 3: "), "{}", ran.stderr);
    }
}

#[test]
fn it_sets_parameters_and_reports_an_offset_that_overflows() {
    let folder = tempfile::tempdir().unwrap();
    let document = graph(json!({
        "gain": { "type": "parameter", "inputs": { "value": 1 } },
        "uv": { "type": "uv" },
        "parts": { "type": "split", "inputs": { "x": "uv" } },
        "rise": { "type": "multiply", "inputs": { "a": "parts.x", "b": "gain" } },
        "offset": { "type": "vec3", "inputs": { "y": "rise" } },
        "out": { "type": "output", "inputs": { "offset": "offset" } },
    }));
    std::fs::write(folder.path().join("ramp.json"), document.to_json()).unwrap();
    let run = |setting: &str, stdin: &str| {
        tideforge(folder.path(), &["sample", "ramp.json", "--set", setting], stdin)
    };
    assert_eq!(parsed(&run("gain=3", "0 0").stdout)[0].position.y, 1.5);
    let ran = run("gain=1e38", "0 0\n1000 0\n");
    assert!(
        ran.status == Some(1) && ran.stderr.contains("ramp.json") && ran.stderr.contains("line 2"),
        "{}",
        ran.stderr
    );
}

#[test]
fn it_answers_each_line_before_the_next_and_ends_quietly_when_nobody_listens() {
    let mut child = started();
    let (mut stdin, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for x in [1.0, 2.0] {
        writeln!(stdin, "{x} 0\n").unwrap();
        assert!((parsed(&answers.next().unwrap().unwrap())[0].position.x - x).abs() < 1e-3);
    }
    drop(answers);
    writeln!(stdin, "3 0").unwrap();
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn it_gives_the_depth_to_the_bed() {
    let folder = tempfile::tempdir().unwrap();
    let floor: [[f32; 3]; 3] = [[-9.0, -3.0, -9.0], [0.0, -3.0, 9.0], [9.0, -3.0, -9.0]];
    std::fs::write(folder.path().join("floor.bin"), bytemuck::cast_slice(&floor)).unwrap();
    let gltf = json!({
        "asset": { "version": "2.0" }, "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 3 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "floor.bin", "byteLength": 36 }],
    });
    std::fs::write(folder.path().join("floor.gltf"), gltf.to_string()).unwrap();
    let nodes = json!({ "out": { "type": "output", "inputs": { "offset": [0, 0.25, 0] } } });
    let document = file(json!({ "scene": { "name": "sea", "scenery": "floor.gltf" }, "nodes": nodes }));
    std::fs::write(folder.path().join("pond.json"), document.to_json()).unwrap();
    let ran = tideforge(folder.path(), &["sample", "pond.json", "--bed", "--level", "1"], "0 0");
    let answer: Json = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    assert!((answer["bed_depth_m"].as_f64().unwrap() - 4.25).abs() < 1e-3, "{answer}");
}
