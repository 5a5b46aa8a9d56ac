//! The nodes that read the mesh, the camera, the light, textures and the scene.

use glam::{DMat4, DQuat, DVec3, dvec3};

use super::{gives, mirrored, probe, unity_uv};
use crate::pixel::*;
use crate::support::assert_close;

/// Unity's unit vector from the default pixel to the camera.
pub fn view() -> DVec3 {
    mirrored(CAMERA - Pixel::default().position).normalize()
}

/// On Unity's plane, U runs along +x and V along +z.
pub fn from_tangent_space(x: DVec3) -> DVec3 {
    dvec3(x.x, x.z, x.y)
}

fn eye_depth(point: DVec3) -> f64 {
    (CAMERA - point).dot(CAMERA.normalize())
}

#[test]
fn time_and_the_mesh() {
    let Pixel { seconds, position, .. } = Pixel::default();
    for (output, rate) in [("TSL", 0.05), ("T", 1.0), ("TDB", 2.0), ("TTR", 3.0)] {
        gives(&format!("Time.{output}"), &[], [seconds * rate]);
    }
    let [u, v] = [0.5 + position.x / 20.0, 0.5 + mirrored(position).z / 20.0];
    gives("TexCoord.UVOUT", &[], [u, v]);
    gives("TexCoord.U", &[], [u]);
    gives("TexCoord.V", &[], [v]);
    gives("TexCoord,uaff:True.UVOUT", &[], [u, v, 0.0, 0.0]);
    gives("VertexColor.RGB", &[], [1.0; 3]);
    gives("VertexColor.A", &[], [1.0]);
    gives("FragmentPosition.XYZ", &[], mirrored(position).to_array());
    gives("FragmentPosition.X", &[], [position.x]);
    gives("FragmentPosition.Z", &[], [-position.z]);
    gives("FragmentPosition.W", &[], [1.0]);
    gives("NormalVector", &[], [0.0, 1.0, 0.0]);
    gives("Tangent", &[], [1.0, 0.0, 0.0]);
    gives("Bitangent", &[], [0.0, 0.0, 1.0]);
    gives("Binormal", &[], [0.0, 0.0, 1.0]);
}

#[test]
fn spaces() {
    let placed = |turn: f64, at: DVec3| {
        DMat4::from_scale_rotation_translation(dvec3(2.0, 4.0, 0.5), DQuat::from_rotation_y(turn), at)
    };
    // A mirror reverses the turn.
    let (at, x) = (dvec3(1.0, 2.0, 3.0), dvec3(0.3, -0.8, 0.5));
    let (model, pixel) =
        (placed(0.6, at), Pixel { world_from_model: placed(-0.6, mirrored(at)), ..Pixel::default() });
    let check = |node: &str, output: &str, expected: DVec3| {
        let nodes = [&format!("{node},id:1|IN-2-OUT"), "Vector3,id:2,v1:0.3,v2:-0.8,v3:0.5"];
        assert_close(&probe(pixel, "", "", &nodes, output), &expected.to_array(), 1e-9);
    };
    let axes = camera_axes().map(mirrored);
    let seen = |world: DVec3| DVec3::from(axes.map(|axis| axis.dot(world)));
    check("ObjectPosition", "XYZ", at);
    check("ObjectScale", "XYZ", dvec3(2.0, 4.0, 0.5));
    check("ObjectScale,rcp:True", "XYZ", dvec3(0.5, 0.25, 2.0));
    check("Transform", "XYZ", model.inverse().transform_vector3(x));
    check("Transform,tffrom:1,tfto:0", "XYZ", model.transform_vector3(x));
    check("Transform,tffrom:0,tfto:2", "XYZ", from_tangent_space(x));
    check("Transform,tffrom:2,tfto:0", "XYZ", from_tangent_space(x));
    check("Transform,tffrom:0,tfto:3", "XYZ", seen(x));
    check("Transform,tffrom:3,tfto:0", "XYZ", axes[0] * x.x + axes[1] * x.y + axes[2] * x.z);
    check("Transform,tffrom:1,tfto:3", "XYZ", seen(model.transform_point3(x) - mirrored(CAMERA)));
}

#[test]
fn the_camera_and_the_screen() {
    let ([u, v], view, depth) = (unity_uv(), view(), eye_depth(Pixel::default().position));
    gives("ViewPosition.XYZ", &[], mirrored(CAMERA).to_array());
    gives("ViewVector", &[], view.to_array());
    gives("ViewReflectionVector", &[], [-view.x, view.y, -view.z]);
    gives("Fresnel", &[], [1.0 - view.y]);
    gives(
        "Fresnel",
        &[("NRM", &[0.0, 0.6, -0.8]), ("EXP", &[2.5])],
        [(1.0 - 0.6 * view.y + 0.8 * view.z).powf(2.5)],
    );
    gives("Parallax.UVOUT", &[("HEI", &[0.9])], [u + 0.02 * view.x, v + 0.02 * view.z]);
    let all: super::Inputs = &[("UVIN", &[0.1, 0.2]), ("HEI", &[0.9]), ("DEP", &[2.0]), ("REF", &[0.4])];
    gives("Parallax.UVOUT", all, [0.1 + view.x, 0.2 + view.z]);
    gives("ScreenPos.UVOUT", &[], [0.4, 0.2]);
    gives("ScreenPos,sctp:1.UVOUT", &[], [0.64, 0.2]);
    gives("ScreenPos,sctp:2.UVOUT", &[], [0.7, 0.6]);
    gives("ScreenPos,sctp:2.V", &[], [0.6]);
    gives("Depth", &[], [depth - NEAR_M]);
    gives("SceneDepth", &[("UV", &[0.1, 0.2])], [eye_depth(BED) - NEAR_M]);
    gives("DepthBlend", &[("DIST", &[8.0])], [(eye_depth(BED) - depth) / 8.0]);
    gives("DepthBlend", &[("DIST", &[0.0])], [1.0]);
    gives("DepthBlend", &[], [1.0]);
    gives("PixelSize.PXWH", &[], [1.0 / 640.0, 1.0 / 400.0]);
    gives("PixelSize.PXH", &[], [1.0 / 400.0]);
    for (output, expected) in [("PXW", 640.0), ("PXH", 400.0), ("RCW", 641.0 / 640.0), ("RCH", 401.0 / 400.0)]
    {
        gives(&format!("ScreenParameters.{output}"), &[], [expected]);
    }
    for (output, expected) in [("SGN", 1.0), ("NEAR", NEAR_M), ("FAR", FAR_M), ("RFAR", 1.0 / FAR_M)] {
        gives(&format!("ProjectionParameters.{output}"), &[], [expected]);
    }
    let behind = Pixel { is_front: false, ..Pixel::default() };
    gives("FaceSign.VFACE", &[], [1.0]);
    assert_eq!(probe(behind, "", "", &["FaceSign,id:1"], "VFACE"), [0.0]);
    assert_eq!(probe(behind, "", "", &["FaceSign,id:1,fstp:1"], "VFACE"), [-1.0]);
    for (pass, up) in [("culm:1", -1.0), ("culm:2", -1.0), ("culm:0", 1.0)] {
        assert_eq!(probe(behind, pass, "", &["NormalVector,id:1"], "OUT"), [0.0, up, 0.0]);
    }
}

#[test]
fn the_light() {
    gives("LightVector", &[], mirrored(SUN).to_array());
    gives("HalfVector", &[], (view() + mirrored(SUN)).normalize().to_array());
    gives("LightPosition.XYZ", &[], mirrored(SUN).to_array());
    gives("LightPosition.PNT", &[], [0.0]);
    gives("LightColor.RGB", &[], SUN_COLOR.to_array());
    gives("AmbientLight.B", &[], [AMBIENT.z]);
    gives("LightAttenuation", &[], [SHADOW]);
    assert_eq!(probe(Pixel::default(), "dbil:True", "", &["LightAttenuation,id:1"], "OUT"), [2.0 * SHADOW]);
    // The haze is the sky along the line of sight.
    gives("FogColor.RGB", &[], mirrored(-view()).to_array());
}

#[test]
fn world_vectors_keep_unitys_numbers_through_any_maths() {
    let (view, sun, tilt) = (view(), mirrored(SUN), dvec3(0.1, 0.2, 0.3));
    for (node, expected) in [
        ("Add,id:1|A-2-OUT,B-3-OUT", view + sun),
        ("Add,id:1|A-2-OUT,B-4-OUT", view + tilt),
        ("Subtract,id:1|A-2-OUT,B-4-OUT", view - tilt),
        ("Multiply,id:1|A-4-OUT,B-2-OUT", view * tilt),
        ("Multiply,id:1|A-2-OUT,B-3-OUT", view * sun),
        ("Reflect,id:1|A-2-OUT,B-3-OUT", view - 2.0 * view.dot(sun) * sun),
        ("Cross,id:1|A-2-OUT,B-3-OUT", view.cross(sun)),
        ("Relay,id:1|IN-2-OUT", view),
        ("ComponentMask,id:1,cc1:2,cc2:0,cc3:1|IN-2-OUT", dvec3(view.z, view.x, view.y)),
    ] {
        let nodes = [node, "ViewVector,id:2", "LightVector,id:3", "Vector3,id:4,v1:0.1,v2:0.2,v3:0.3"];
        assert_close(&probe(Pixel::default(), "", "", &nodes, "OUT"), &expected.to_array(), 1e-9);
    }
}

/// The test's pictures show our UV, whose V is 1 minus Unity's.
#[test]
fn textures_are_read_with_v_up() {
    let [u, v] = unity_uv();
    gives("Tex2d,ptlb:T.RGB", &[], [u, 1.0 - v, 0.75]);
    gives("Tex2d,ptlb:T.G", &[("UVIN", &[0.1, 0.2])], [0.8]);
    gives("Tex2d,ptlb:T.A", &[("MIP", &[3.0])], [3.0]);
    gives("Tex2d,ptlb:T,isnm:True.RGB", &[("UVIN", &[0.1, 0.2])], [-0.8, 0.6, 0.5]);
    gives("SceneColor.RGB", &[], [0.7, 0.4, 0.75]);
    gives("SceneColor.RGB", &[("UVIN", &[0.1, 0.2])], [0.1, 0.8, 0.75]);
    gives("Cubemap,ptlb:C.RGB", &[("DIR", &[1.0, 2.0, 3.0])], [1.0, 2.0, -3.0]);
    for (asset, sampler, blue) in [("True", "False", 0.5), ("False", "True", 0.75)] {
        let nodes =
            [format!("Tex2d,id:1,isnm:{sampler}|TEX-2-TEX"), format!("Tex2dAsset,id:2,ptlb:T,isnm:{asset}")];
        assert_close(&probe(Pixel::default(), "", "", &nodes, "B"), &[blue], 1e-9);
    }
}

#[test]
fn nodes_see_mains_normal_and_refraction() {
    let bumped = from_tangent_space(dvec3(0.3, -0.4, 1.2)).normalize();
    let check = |node: &str, output: &str, expected: &[f64]| {
        let nodes = [node, "Vector3,id:2,v1:0.3,v2:-0.4,v3:1.2", "Vector2,id:3,v1:0.01,v2:0.02"];
        assert_close(
            &probe(Pixel::default(), "", "normal-2-OUT,refract-3-OUT", &nodes, output),
            expected,
            1e-9,
        );
    };
    check("NormalVector,id:1,pt:True", "OUT", &bumped.to_array());
    check("NormalVector,id:1,pt:False", "OUT", &[0.0, 1.0, 0.0]);
    check("Fresnel,id:1", "OUT", &[1.0 - bumped.dot(view())]);
    check("ViewReflectionVector,id:1", "OUT", &(-view()).reflect(bumped).to_array());
    check("ScreenPos,id:1,sctp:2", "UVOUT", &[0.71, 0.62]);
    check("SceneColor,id:1", "RGB", &[0.71, 0.38, 0.75]);
}
