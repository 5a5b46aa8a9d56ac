//! Shader Forge's lighting modes, spelled out as nodes.

use std::f64::consts::PI;

use crate::import::draft::{Value, sketch};
use crate::import::shader_forge::parse::Source;
use crate::import::shader_forge::rule::Rule;
use crate::support::color::srgb_from_linear;

/// The share of light that anything but a metal mirrors head on.
const DIELECTRIC: f64 = 0.04;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Unlit,
    Lambert,
    BlinnPhong,
    Phong,
    Physical,
}

impl Mode {
    pub fn of(source: &Source) -> Self {
        use Mode::*;
        let modes: &[Self] = match source.version <= (0, 16) {
            true => &[Unlit, Lambert, BlinnPhong, Phong, Physical],
            false => &[Unlit, BlinnPhong, Phong, Physical],
        };
        modes[source.pass.code("limd", 1).clamp(0, modes.len() as i32 - 1) as usize]
    }

    pub fn title(self) -> &'static str {
        ["Unlit", "Lambert", "Blinn-Phong", "Phong", "Physically based"][self as usize]
    }
}

/// Unity 4 doubled its lights.
pub fn attenuation(r: &Rule, shadow: Value) -> Value {
    if r.context.source.pass.flag("dbil", false) { r.apply("multiply", shadow, 2.0) } else { shadow }
}

/// The sum of the terms that there are.
pub fn sum(r: &Rule, terms: impl IntoIterator<Item = Option<Value>>) -> Option<Value> {
    terms.into_iter().flatten().reduce(|a, b| r.apply("add", a, b))
}

/// A value, times a factor if there is one.
pub fn scaled(r: &Rule, value: Value, factor: Option<Value>) -> Value {
    factor.into_iter().fold(value, |value, factor| r.apply("multiply", value, factor))
}

/// One of Main's inputs, cast to the width that Main gives it.
pub fn main_input(r: &Rule, input: &str, width: u8) -> Option<Value> {
    r.input(input).map(|value| r.cast(value, width))
}

struct Lighting<'a> {
    r: &'a Rule<'a>,
    mode: Mode,
    normal: Option<Value>,
    shadow: Value,
}

/// Diffuse and specular light together. `opacity` scales the diffuse part alone.
pub fn lit(r: &Rule, mode: Mode, opacity: Option<Value>) -> Option<Value> {
    let shadow = attenuation(r, r.helper(sketch("shadow")).first(1));
    let lighting = Lighting { r, mode, normal: r.bumped_normal(), shadow };
    let color = main_input(r, "diff", 3);
    let (specular, share_left) = lighting.specular(color.as_ref()).unzip();
    let diffuse =
        color.map(|color| scaled(r, lighting.diffuse(scaled(r, color, share_left.flatten())), opacity));
    sum(r, [diffuse, specular])
}

impl Lighting<'_> {
    fn flag(&self, key: &str, default: bool) -> bool {
        self.r.context.source.pass.flag(key, default)
    }

    fn sunlight(&self) -> Value {
        self.r.apply("multiply", self.r.as_numbers(self.r.read("light", "color", 3)), &self.shadow)
    }

    fn power(&self, base: Value, exponent: Option<Value>) -> Value {
        let raise = |base, exponent| {
            self.r.helper(sketch("power").with("base", base).with("exponent", exponent)).value()
        };
        exponent.into_iter().fold(base, raise)
    }

    fn toward_sun(&self, direction: Value, output: &str) -> Value {
        let r = self.r;
        r.helper(sketch("dot").with("a", direction).with("b", r.read("light", "direction", 3)))
            .output(output, 1)
    }

    fn diffuse(&self, color: Value) -> Value {
        let r = self.r;
        let has_ambient =
            self.flag("uamb", true) || ["bkdf", "lmpd", "lprd"].iter().any(|key| self.flag(key, false));
        let sky = has_ambient.then(|| r.as_numbers(r.read("light", "ambient", 3)));
        let ambient = sum(r, [sky, main_input(r, "amdfl", 3)])
            .map(|light| scaled(r, light, main_input(r, "difocc", 1)));
        let ambient = ambient.unwrap_or(0.0.into());
        let [exponent, wrap, through] = ["diffpow", "lwrap", "transm"].map(|input| main_input(r, input, 3));
        if exponent.is_none() && wrap.is_none() && through.is_none() && !r.is_gamma() {
            let is_default = has_ambient && !r.has("amdfl") && !r.has("difocc");
            let node = sketch("lambert").with("color", color).maybe("normal", self.normal.clone());
            return r
                .helper(node.with("shadow", &self.shadow).maybe("ambient", (!is_default).then_some(ambient)))
                .first(3);
        }
        let direct = |cosine: Value| {
            let wrapped = wrap.iter().fold(cosine, |cosine, wrap| {
                r.helper(
                    sketch("lerp").with("a", cosine).with("b", 1.0).with("t", r.apply("multiply", wrap, 0.5)),
                )
                .value()
            });
            self.power(r.apply("max", wrapped, 0.0), exponent.clone())
        };
        let cosine =
            self.toward_sun(self.normal.clone().unwrap_or_else(|| r.read("normal", "normal", 3)), "value");
        let behind = through.map(|through| r.apply("multiply", direct(r.of("negate", &cosine)), through));
        let share = sum(r, [Some(direct(cosine)), behind]);
        let light =
            sketch("multiply_add").maybe("x", share).with("scale", self.sunlight()).with("offset", ambient);
        r.apply("multiply", r.helper(light).value(), color)
    }

    /// `[gloss, roughness]`, whichever of them Main's input is.
    fn finish(&self) -> [Value; 2] {
        let Some(given) = main_input(self.r, "gloss", 1) else { return [0.5.into(), 0.5.into()] };
        let opposite = self.r.of("one_minus", &given);
        if self.r.context.source.pass.code("grmd", 0) == 1 { [opposite, given] } else { [given, opposite] }
    }

    /// One minus the largest channel.
    fn unreflected(&self, specular: &Value) -> Value {
        let r = self.r;
        let channels = (0..specular.width().into()).map(|index| r.component(specular, index));
        let largest = channels.reduce(|a, b| r.apply("max", a, b)).filter(|_| specular.width() > 1);
        r.of("one_minus", largest.unwrap_or(specular.clone()))
    }

    /// The specular light, and the share of the diffuse colour that it leaves if that is not all.
    fn specular(&self, color: Option<&Value>) -> Option<(Value, Option<Value>)> {
        let r = self.r;
        let specular = main_input(r, "spec", 3).filter(|_| self.mode != Mode::Lambert)?;
        let (direct, probe, tint, share_left) = match self.mode {
            Mode::Physical => self.physical(specular, color),
            _ => self.classic(specular),
        };
        let extra = main_input(r, "amspl", 3).map(|light| r.apply("multiply", light, tint));
        let ambient = sum(r, [self.flag("rprd", false).then_some(probe), extra]);
        let ambient = ambient.map(|light| scaled(r, light, main_input(r, "spcocc", 1)));
        Some((sum(r, [Some(direct), ambient])?, share_left))
    }

    /// The highlight, the sky's reflection, the specular colour, and the share of diffuse colour left.
    fn classic(&self, specular: Value) -> (Value, Value, Value, Option<Value>) {
        let (r, [gloss, roughness]) = (self.r, self.finish());
        let line = |x: Value, scale: f64, offset: f64| {
            r.helper(sketch("multiply_add").with("x", x).with("scale", scale).with("offset", offset)).value()
        };
        let exponent = match self.flag("rmgx", true) {
            true if r.has("gloss") => {
                r.helper(sketch("exp").with("x", line(gloss, 10.0, 1.0)).set("base", "2")).value()
            }
            true => 64.0.into(),
            false => gloss,
        };
        let spread = if self.mode == Mode::Phong { 2.0 } else { 8.0 };
        let conserves = self.flag("enco", false);
        let intensity = conserves.then(|| line(exponent.clone(), 1.0 / (spread * PI), 1.0 / PI));
        let mirrored = r.helper(sketch("view_reflection").maybe("normal", self.normal.clone())).first(3);
        let direct = if self.mode == Mode::Phong {
            let highlight = scaled(
                r,
                self.power(self.toward_sun(mirrored.clone(), "positive"), Some(exponent)),
                intensity,
            );
            r.apply("multiply", r.apply("multiply", highlight, &specular), self.sunlight())
        } else {
            // The node multiplies by the sun's light, where a gamma project would by its sRGB numbers.
            let sun = r.read("light", "color", 3);
            let tint = scaled(
                r,
                specular.clone(),
                r.is_gamma().then(|| r.apply("divide", r.as_numbers(sun.clone()), sun)),
            );
            let node = sketch("blinn_phong").with("color", tint).maybe("normal", self.normal.clone());
            r.helper(
                node.with("shadow", &self.shadow).with("exponent", exponent).maybe("intensity", intensity),
            )
            .first(3)
        };
        let sky = r
            .as_numbers(r.helper(sketch("sky").with("direction", mirrored).with("blur", roughness)).first(3));
        let share_left = conserves.then(|| self.unreflected(&specular));
        (direct, r.apply("multiply", sky, &specular), specular, share_left)
    }

    /// As [`Self::classic`].
    fn physical(&self, specular: Value, color: Option<&Value>) -> (Value, Value, Value, Option<Value>) {
        let (r, [_, roughness]) = (self.r, self.finish());
        let dielectric = if r.is_gamma() { srgb_from_linear(DIELECTRIC) } else { DIELECTRIC };
        r.remark("GGX with Lambert's matte light stands in for Unity's standard model, so edges are a little different");
        let node = sketch("ggx")
            .maybe("normal", self.normal.clone())
            .with("shadow", &self.shadow)
            .with("roughness", roughness);
        let source = r.context.source;
        let (node, tint, share_left) = if source.pass.code("spmd", (source.version > (1, 6)).into()) == 1 {
            let (metallic, color) = (r.cast(specular, 1), color.cloned().unwrap_or(0.0.into()));
            let blend = |a: f64, b: Value| {
                r.helper(sketch("lerp").with("a", a).with("b", b).with("t", &metallic)).value()
            };
            let (tint, share_left) = (blend(dielectric, color.clone()), blend(1.0 - dielectric, 0.0.into()));
            (node.with("color", r.as_light(color)).with("metallic", metallic), tint, share_left)
        } else {
            (
                node.with("reflectance", r.as_light(specular.clone())),
                specular.clone(),
                self.unreflected(&specular),
            )
        };
        let node = r.helper(node);
        (r.as_numbers(node.output("sun", 3)), r.as_numbers(node.output("sky", 3)), tint, Some(share_left))
    }
}
