//! The commands that need no GPU, as a user runs them.

use crate::support::tideforge;

const GOOD: &str = r#"{"nodes": {"out": {"inputs": {"color": [1.0, 0, 0]}, "type": "output"}}, "format": 1}"#;

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn check_lists_the_errors_of_every_file() {
    let bad = r#"{"format": 1, "nodes": {"a": {"type": "sine"}, "out": {"type": "output"},
        "pic": {"type": "texture", "settings": {"image": "gone.png"}}}}"#;
    let folder = folder_with(&[("good.json", GOOD), ("bad.json", bad), ("cut.json", &GOOD[..30])]);
    let ran = tideforge(folder.path(), &["check", "bad.json", "cut.json", "good.json", "toon_watr"], "");
    assert_eq!((ran.status, ran.stdout.as_str()), (Some(1), "good.json: ok\n"));
    let expected = [
        "error: bad.json: node `a`: unknown node type `sine`; did you mean `sin`?",
        "error: bad.json: node `pic`: cannot read the image gone.png: No such file or directory (os error 2)",
        "error: cut.json: node `out`: EOF while parsing an object at line 1 column 30",
        "error: toon_watr: no such file, and unknown preset `toon_watr`; did you mean `toon_water`?",
    ];
    assert_eq!(ran.stderr.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn check_names_a_scene_that_cannot_be_drawn_and_keeps_ids_from_steering_the_terminal() {
    let late = r#"{"format": 1, "scene": {"sky": {"hour": 25}},
        "nodes": {"a\u001b[2J": {"type": "sine"}, "out": {"type": "output"}}}"#;
    let ran = tideforge(folder_with(&[("late.json", late)]).path(), &["check", "late.json"], "");
    assert!(ran.stderr.contains("late.json: the scene's sky.hour is 25"), "{}", ran.stderr);
    assert!(ran.stderr.contains("[2J") && !ran.stderr.contains('\u{1b}'), "{}", ran.stderr);
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let folder = folder_with(&[("good.json", GOOD), ("cut.json", &GOOD[..30]), ("points", "1 2\n")]);
    let shader = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/import/fixtures/pond.shader");
    let commands: [(&[&str], i32); 11] = [
        (&["--help"], 0),
        (&["--nonsense"], 2),
        (&["check", "good.json"], 0),
        (&["check", "good.json", "cut.json"], 1),
        (&["export", "toon_water"], 0),
        (&["export", "toon_water", "--target", "bevy"], 2),
        (&["fmt", "cut.json"], 1),
        (&["import", shader.to_str().unwrap()], 0),
        (&["nodes"], 0),
        (&["sample", "good.json"], 0),
        (&["bench", "good.json", "--size", "8x8"], 0),
    ];
    for (arguments, status) in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tideforge"));
        command.current_dir(&folder).args(arguments).stdout(writer.try_clone().unwrap()).stderr(writer);
        command.stdin(std::fs::File::open(folder.path().join("points")).unwrap());
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments:?}");
    }
}

#[test]
fn every_preset_is_found_by_name() {
    let arguments: Vec<&str> = ["check"].into_iter().chain(tideforge::presets::names()).collect();
    let ran = tideforge(folder_with(&[]).path(), &arguments, "");
    assert_eq!((ran.status, ran.stdout.lines().count()), (Some(0), arguments.len() - 1), "{}", ran.stderr);
}

#[test]
fn wrong_usage_exits_with_2_and_help_with_0() {
    let folder = folder_with(&[]);
    for wrong in [
        &["check"][..],
        &["--nonsense"],
        &["export", "toon_water", "--set", "x"],
        &["export", "toon_water", "--target", "cobol"],
    ] {
        let ran = tideforge(folder.path(), wrong, "");
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(2), ""), "{wrong:?}");
    }
    let help = tideforge(folder.path(), &["--help"], "").stdout;
    for command in ["check", "export", "render", "sample", "import", "fmt", "nodes", "bench"] {
        let is_built = command != "render" || cfg!(feature = "render");
        assert_eq!(help.contains(&format!("\n  {command} ")), is_built, "{help}");
    }
    assert_eq!(
        tideforge(folder.path(), &["--version"], "").stdout,
        format!("tideforge {}\n", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn fmt_rewrites_files_and_leaves_unreadable_ones_alone() {
    let folder = folder_with(&[("good.json", GOOD), ("cut.json", &GOOD[..30])]);
    assert_eq!(tideforge(folder.path(), &["fmt", "cut.json", "good.json"], "").status, Some(1));
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("cut.json"), GOOD[..30]);
    let expected = "{\n  \"format\": 1,\n  \"size_m\": 20,\n  \"nodes\": {\n    \
                    \"out\": { \"type\": \"output\", \"inputs\": { \"color\": [1, 0, 0] } }\n  }\n}\n";
    assert_eq!(read("good.json"), expected);
}

#[test]
fn nodes_lists_the_fixed_nodes_with_their_ports() {
    let listed: Vec<serde_json::Value> =
        serde_json::from_str(&tideforge(folder_with(&[]).path(), &["nodes", "--json"], "").stdout).unwrap();
    let ports = |kind: &str, side: &str| {
        let node = listed.iter().find(|node| node["type"] == kind).unwrap_or_else(|| panic!("no {kind}"));
        assert!(node["doc"].is_string());
        node[side]
            .as_array()
            .unwrap()
            .iter()
            .map(|port| port["name"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let fixed = [
        ("uv", "", "uv"),
        ("time", "", "seconds"),
        ("parameter", "value", "value"),
        ("add subtract multiply divide min max", "a b", "value"),
        ("sin cos abs fract", "x", "value"),
        ("lerp", "a b t", "value"),
        ("vec4", "x y z w", "value"),
        ("split", "x", "x y z w"),
        ("uv_flip", "uv", "uv"),
        (
            "gerstner4",
            "amplitude frequency steepness speed direction_ab direction_cd scale",
            "offset roughness",
        ),
        ("output", "offset color alpha clip current", ""),
    ];
    for (kinds, inputs, outputs) in fixed {
        for kind in kinds.split(' ') {
            assert_eq!(
                (ports(kind, "inputs"), ports(kind, "outputs")),
                (inputs.into(), outputs.into()),
                "{kind}"
            );
        }
    }
}

#[cfg(feature = "render")]
#[test]
fn check_reads_the_files_of_the_scene() {
    for (scene, what) in [
        (r#"{"name": "mesh", "mesh": "gone.glb"}"#, "mesh gone.glb"),
        (r#"{"sky": {"panorama": "gone.hdr"}}"#, "panorama gone.hdr"),
    ] {
        let graph = format!(r#"{{"format": 1, "scene": {scene}, "nodes": {{"out": {{"type": "output"}}}}}}"#);
        let ran = tideforge(folder_with(&[("a.json", &graph)]).path(), &["check", "a.json"], "");
        let expected = format!("error: a.json: cannot read the scene's {what}: ");
        assert!(ran.status == Some(1) && ran.stderr.starts_with(&expected), "{}", ran.stderr);
    }
}

#[test]
fn a_misspelt_command_suggests_the_nearest() {
    let ran = tideforge(folder_with(&[]).path(), &["expot", "storm"], "");
    assert!(ran.status == Some(2) && ran.stderr.contains("'export'"), "{}", ran.stderr);
}
