//! The functions that every system computes alike, against this system's own.

use tideforge::support::portable::{self, single};

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64, given: f64) {
    let is_same = found == expected || (found.is_nan() && expected.is_nan());
    assert!(
        is_same || (found - expected).abs() <= share * expected.abs(),
        "{found} for {expected} at {given}"
    );
}

#[test]
fn they_are_within_rounding_of_the_standard_ones() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let [x, y] = [(); 2].map(|()| (random.f64() - 0.5) * 10_f64.powi(random.i32(-6..7)));
        assert_near(portable::sin(x), x.sin(), 1e-15, x);
        assert_near(portable::cos(x), x.cos(), 1e-15, x);
        assert_near(portable::exp(x % 700.0), (x % 700.0).exp(), 1e-15, x);
        assert_near(portable::ln(x), x.ln(), 1e-15, x);
        assert_near(portable::log2(x), x.log2(), 1e-15, x);
        assert_near(portable::log10(x), x.log10(), 1e-15, x);
        assert_near(portable::atan2(y, x), y.atan2(x), 1e-15, x);
        assert_near(portable::pow(x.abs(), y % 4.0), x.abs().powf(y % 4.0), 2e-14, x);
        let narrow = x as f32;
        assert!((single::sin(narrow) - narrow.sin()).abs() < 1.2e-7, "{x}");
        assert!((single::cos(narrow) - narrow.cos()).abs() < 1.2e-7, "{x}");
        let far = x * 1e6;
        assert!((portable::sin(far) - far.sin()).abs() <= 1e-15 + far.abs() * 1e-16, "{far}");
    }
}

#[test]
fn whole_results_and_the_ends_of_the_range_are_exact() {
    for x in [0.0, 1.0, 1024.0, 5e-324, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
        assert_near(portable::log2(x), x.log2(), 0.0, x);
    }
    for x in [0.0, 1e3, -1e3, f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
        assert_near(portable::exp(x), x.exp(), 0.0, x);
    }
    assert_eq!([portable::sin(0.0), portable::cos(0.0), portable::log10(1000.0)], [0.0, 1.0, 3.0]);
    assert_eq!([portable::pow(3.0, 4.0), portable::pow(4.0, 0.5), portable::pow(0.0, 2.4)], [81.0, 2.0, 0.0]);
    assert_eq!([portable::atan2(0.0, 0.0), portable::atan2(-0.0, -1.0)], [0.0, std::f64::consts::PI]);
    assert!(portable::sin(f64::INFINITY).is_nan());
}
