// Three floats whose sum is the time, the largest first.
fn time_parts() -> vec3f {
    return vec3f(signed_seconds(host.whole_seconds & ~255u), f32(host.whole_seconds & 255u), host.time_fraction);
}
