/// One channel of an image that is deeper than bytes, row by row from the top, as little-endian floats.
pub struct FloatChannel {
    width: usize,
    bytes: &'static [u8],
}

impl FloatChannel {
    pub fn at(&self, x: f32, y: f32) -> f32 {
        let bytes = &self.bytes[(4 * (y as usize * self.width + x as usize)).min(self.bytes.len() - 4)..];
        f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])
    }
}
