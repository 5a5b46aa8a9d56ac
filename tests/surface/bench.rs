use serde_json::{Value as Json, json};

use crate::support::{graph, tideforge};

#[test]
fn bench_reports_its_four_figures() {
    let folder = tempfile::tempdir().unwrap();
    let mut document = graph(json!({
        "waves": { "type": "gerstner4" },
        "out": { "type": "output", "inputs": { "offset": "waves" } },
    }));
    document.scene.name = tideforge::graph::SceneName::Flat;
    document.save(folder.path().join("sea.json")).unwrap();
    let ran = tideforge(folder.path(), &["bench", "sea.json", "--json", "--size", "32x32"], "");
    let costs: Json = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    assert!(["compile_ms", "validate_ms", "query_ns"].iter().all(|key| costs[key].as_f64().unwrap() > 0.0));
    assert_eq!(costs.get("frame_ms").unwrap().is_number(), cfg!(feature = "render"));

    let missing = tideforge(folder.path(), &["bench", "absent.json"], "");
    assert!(missing.status == Some(1) && missing.stderr.contains("absent.json"));
}
