// Lines over the water. The graph's own vertex stage places them.
@fragment
fn line() -> @location(0) vec4f {
    return vec4f(0.9, 0.95, 1.0, 0.45);
}
