// rate * time, less some whole number, smooth at any age: the whole seconds meet a fixed-point rate in a
// wrapping product. The remainder holds the digits of the rate that an f32 lacks.
fn cycle2(rate: vec2f, remainder: vec2f) -> vec2f {
    let fixed = fract(abs(rate)) * 4294967296.0;
    let turns = vec2f(vec2i(vec2u(fixed)) * vec2i(sign(rate)) * i32(host.whole_seconds)) / 4294967296.0;
    let slow = sign(rate) * fract(fixed) / 4294967296.0 + remainder;
    return turns + slow * signed_seconds(host.whole_seconds) + rate * host.time_fraction;
}
