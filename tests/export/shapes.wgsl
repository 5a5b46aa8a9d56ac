// Every kind of vector operation that HLSL spells otherwise than WGSL, also inside each kind of block.
fn shapes(p: vec4f) -> vec4f {
    let i = vec4i(p * 50.0 - 20.0);
    let u = bitcast<vec4u>(p);
    var signed = i / i.yzwx + i % 7 + 100 / i + abs(i) - (-i >> (u & vec4u(31u))) + sign(i) + (i << vec4u(3u));
    var unsigned = u / u.wxyz + u % 5u + (u >> vec4u(7u)) + vec4u(abs(p)) + ~u;
    signed += countLeadingZeros(i) + countTrailingZeros(i) + countOneBits(i) + reverseBits(i);
    signed += firstLeadingBit(i) + firstTrailingBit(i) + extractBits(i, u.x, 4u) + insertBits(i, i.wzyx, 2u, u.y);
    unsigned += countLeadingZeros(u) + firstLeadingBit(u) + extractBits(u, 3u, u.z) + clamp(u, u.yyyy, u.zzzz);
    let near = (p < p.yzwx) & !(i == i.zwxy) | select(p > vec4f(0.5), u != u.yxwz, i < vec4i(0));
    var sum = select(p, p.wzyx, near) + select(p, -p, any(near) && !all(near)) + vec4f(near) + p % p.yzwx;
    for (var turn = vec2i(1); turn.x < 4; turn += select(vec2i(1), vec2i(2), near.xy)) {
        switch turn.x {
            case 1: { signed /= turn.xyxy; }
            default: { unsigned %= vec4u(turn.yxyx); }
        }
        if near.z {
            sum += vec4f(select(unsigned.xyz, u.xyz, near.yzw).xyzz);
        } else {
            sum -= vec4f(select(signed, i, vec4<bool>(u)));
        }
    }
    sum += unpack4x8unorm(pack4x8snorm(p)) + frexp(p).fract + modf(p).whole + ldexp(p, i) + bitcast<vec4f>(i);
    sum += faceForward(p, p.yzwx, p.zwxy) + atanh(p) + f32(dot(i, i) / i.x % i.y);
    return sum + vec4f(signed) + vec4f(unsigned) + dpdx(p);
}
