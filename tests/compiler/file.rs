use tideforge::graph::{Document, Input, MAX_NODES};

const SAVED: &str = r#"{
  "format": 1,
  "title": "Mirror",
  "size_m": 12.5,
  "later": [1, true],
  "nodes": {
    "deep": { "type": "parameter", "inputs": { "value": [0, 0.2, 0.7] }, "settings": { "kind": "color" } },
    "odd": { "type": "from_elsewhere", "inputs": { "x": null }, "comment": "水\n\"", "extra": 1 },
    "out": { "type": "output", "inputs": { "alpha": 1, "color": "deep.value" }, "at": [200, -40.5] }
  },
  "frames": [
    { "title": "All", "at": [0, 0], "size": [400, 300] }
  ]
}
"#;

fn refusal(text: &str) -> String {
    Document::parse(text, "g.json").unwrap_err().to_string()
}

#[test]
fn saving_keeps_everything_and_is_byte_stable() {
    assert_eq!(Document::parse(SAVED, "g.json").unwrap().to_json(), SAVED);
}

#[test]
fn one_changed_value_is_one_changed_line() {
    let mut document = Document::parse(SAVED, "g.json").unwrap();
    document.graph.nodes.get_mut("out").unwrap().inputs.insert("alpha".into(), Input::Numbers(0.5.into()));
    assert_eq!(document.to_json(), SAVED.replace("\"alpha\": 1", "\"alpha\": 0.5"));
}

#[test]
fn files_as_windows_and_people_save_them_read_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("海 water.json");
    let sorted_keys = serde_json::from_str::<serde_json::Value>(SAVED).unwrap().to_string();
    let utf16: Vec<u8> = format!("\u{feff}{SAVED}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let floats = SAVED.replace("\"format\": 1", "\"format\": 1.0").replace("[200,", "[2.0E2,");
    for bytes in
        [format!("\u{feff}{}", SAVED.replace('\n', "\r\n")).into(), sorted_keys.into(), floats.into(), utf16]
    {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(Document::load(&path).unwrap().to_json(), SAVED);
    }
}

#[test]
fn what_cannot_be_opened_whole_is_refused_with_its_place() {
    let nodes = |nodes: &str| refusal(&format!("{{\"format\": 1,\n\"nodes\": {{{nodes}}}}}"));
    assert_eq!(nodes(r#""a": {}, "a": {}"#), "g.json: duplicate node id `a` at line 2 column 22");
    assert_eq!(
        nodes(r#""a": {"inputs": {"x": 1, "x": 2}}"#),
        "g.json: node `a`: duplicate input `x` at line 2 column 38"
    );
    assert_eq!(
        nodes(r#""a": {"inputs": {"x": 1e999}}"#),
        "g.json: node `a`: input `x`: number out of range at line 2 column 37"
    );
    assert_eq!(nodes(r#""a": {} "b": {}"#), "g.json: expected `,` or `}` at line 2 column 19");
    assert_eq!(nodes(r#""a": {"type": "uv",}"#), "g.json: node `a`: trailing comma at line 2 column 30");
    assert!(nodes(r#""a": {"at": [1, 2, 3]}"#).contains("node `a`: key `at`: too many numbers at line 2"));
    assert!(refusal("// Shader\n/*SF_DATA;ver:1.38;*/").ends_with("convert it with `tideforge import`"));
    assert_eq!(refusal(r#"{"nodes": {}}"#), "g.json: a graph needs `\"format\": 1`");
    assert_eq!(
        refusal(r#"{"nodes": [], "format": 2}"#),
        "g.json: its format is 2, newer than the 1 that this version reads; update Tideforge"
    );
}

#[test]
fn too_many_nodes_and_too_much_nesting_are_refused() {
    let nodes: Vec<String> = (0..=MAX_NODES).map(|id| format!("\"{id}\":{{}}")).collect();
    assert!(
        refusal(&format!("{{\"format\":1,\"nodes\":{{{}}}}}", nodes.join(","))).contains("limit of 200000")
    );
    let nested = format!("{{\"format\":1,\"x\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    assert!(refusal(&nested).contains("recursion limit"));
    let frames = format!("{{\"format\":1,\"frames\":[{}{{}}]}}", "{},".repeat(2_000_000));
    assert!(refusal(&frames).contains("more objects and arrays than the limit of 2000000"));
}

#[test]
fn a_failed_save_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("g.json");
    std::fs::write(&path, SAVED).unwrap();
    let mut permissions = std::fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&path, permissions).unwrap();
    assert!(Document::default().save(&path).unwrap_err().to_string().contains("read-only"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), SAVED);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    let nowhere = Document::default().save(folder.path().join("gone/g.json")).unwrap_err();
    assert_eq!(nowhere.cause, "its folder does not exist");
}

#[test]
fn a_mistake_in_the_scene_or_a_frame_is_named_in_the_file_s_own_words() {
    for (keys, cause) in [
        (r#""scene": {"sky": {"huor": 3}}"#, "unknown key `huor`; did you mean `hour`? at line 1"),
        (r#""scene": {"name": "Lake"}"#, "unknown choice `Lake`; did you mean `lake`? at line 1"),
        (r#""scene": {"floaters": [{"shape": "bouy"}]}"#, "unknown choice `bouy`; did you mean `buoy`?"),
        (r#""frames": [{"colour": [0, 0, 1]}]"#, "unknown key `colour`; did you mean `color`?"),
        (
            r#""scene": {"sky": {"hour": "3"}}"#,
            r#"key `scene.sky.hour`: invalid type: string "3", expected a number"#,
        ),
        (r#""scene": {"floaters": [{"shape": "ball"}, {"shape": 1}]}"#, "key `scene.floaters[1].shape`: "),
        (r#""subgraphs": {"g": {"nodes": {"a": {"type": 1}}}}"#, "subgraph `g`: node `a`: key `type`: "),
        (r#""scene": {"sky": {"hour": 1e39}}"#, "number out of range at line 1"),
        (r#""scene": {"camera": {"target": [1, 2]}}"#, "expected 3 numbers at line 1"),
        (r#""scene": "lake""#, "expected an object at line 1"),
        (r#""size_m": "20""#, "expected a number at line 1"),
    ] {
        let message = refusal(&format!("{{\"format\": 1, {keys}}}"));
        assert!(message.contains(cause), "{message}");
    }
}

#[cfg(unix)]
#[test]
fn a_graph_may_come_down_a_pipe_but_may_not_name_one() {
    let folder = tempfile::tempdir().unwrap();
    let made = std::process::Command::new("mkfifo").arg(folder.path().join("pipe.json")).status();
    assert!(made.unwrap().success());
    let pipe = folder.path().join("pipe.json");
    let graph = serde_json::json!({ "format": 1, "nodes": {
        "image": { "type": "texture", "settings": { "image": pipe } },
        "part": { "type": "subgraph", "settings": { "graph": pipe } },
        "out": { "type": "output" },
    } });
    let ran = crate::support::tideforge(folder.path(), &["check", "/dev/stdin"], &graph.to_string());
    assert_eq!(ran.stderr.matches("pipe.json: it is not a plain file").count(), 2, "{}", ran.stderr);
}

#[test]
fn a_path_typed_with_single_backslashes_says_how_to_write_it() {
    let folder = tempfile::tempdir().unwrap();
    // The second is valid JSON, with a tab and a form feed in it.
    for path in [r"art\sand.png", r"art\textures\foam.png"] {
        let nodes = format!(r#""t": {{"type": "texture", "settings": {{"image": "{path}"}}}}"#);
        std::fs::write(folder.path().join("g.json"), format!(r#"{{"format": 1, "nodes": {{{nodes}}}}}"#))
            .unwrap();
        let stderr = crate::support::tideforge(folder.path(), &["check", "g.json"], "").stderr;
        assert!(stderr.contains("node `t`") && stderr.contains("write each backslash"), "{stderr}");
    }
}

#[test]
fn a_setting_beyond_f32_is_an_error() {
    let errors = crate::support::errors(&crate::support::graph(serde_json::json!({
        "knob": { "type": "parameter", "settings": { "max": 1e39 } },
        "ramp": { "type": "color_ramp", "settings": { "stops": [[0, 1e39, 0, 0, 1]] } },
        "out": { "type": "output" },
    })));
    assert!(errors.len() == 2 && errors.iter().all(|error| error.contains("range of an f32")), "{errors:?}");
}

#[test]
fn a_path_in_windows_verbatim_form_is_read_as_the_plain_one() {
    for (written, plain) in
        [(r"\\?\D:\art\a.png", "D:/art/a.png"), (r"\\?\UNC\nas\art\a.png", "//nas/art/a.png")]
    {
        assert_eq!(Document::default().resolve(written).to_str(), Some(plain));
    }
}

#[test]
fn what_json_does_not_allow_is_named() {
    for (text, cause) in [
        ("// A lake\n{}", "no comments"),
        ("{\"format\": 1, \"nodes\": {\n\"a\": { /* here */ }}}", "no comments"),
        ("{\"format\": 1, \"size_m\": NaN}", "finite"),
        ("{“format”: 1}", "straight double quotes"),
    ] {
        let error = Document::parse(text, "a.json").unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
