// The same number. A driver cannot tell that the mask is zero, so it has to round here, as the CPU does.
fn exact2(x: vec2f) -> vec2f {
    return bitcast<vec2f>(bitcast<vec2u>(x) ^ vec2u(u32(host.time_fraction > 1e30)));
}
