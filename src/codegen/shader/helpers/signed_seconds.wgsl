// Whole seconds wrap, and the last quarter of their range is the time before zero.
fn signed_seconds(whole: u32) -> f32 {
    return select(f32(whole), f32(i32(whole)), whole >= 0xc0000000u);
}
