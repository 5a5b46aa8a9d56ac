// The same for a pattern whose rate parameters set. While they have their exported values, the exact rate is used.
fn tuned_cycle2(rate: vec2f, exported: vec2f, remainder: vec2f) -> vec2f {
    let unchanged = abs(rate - exported) <= abs(exported) * 1e-5;
    return cycle2(select(rate, exported, unchanged), remainder * vec2f(unchanged));
}
