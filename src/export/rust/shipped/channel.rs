/// One channel of an image, row by row from the top.
pub struct Channel {
    width: usize,
    bytes: &'static [u8],
    /// The linear value of each byte, if it is not a plain fraction.
    decoded: Option<&'static [f32; 256]>,
}

impl Channel {
    pub fn at(&self, x: f32, y: f32) -> f32 {
        let byte = self.bytes[(y as usize * self.width + x as usize).min(self.bytes.len() - 1)];
        self.decoded.map_or(f32::from(byte) / 255.0, |decoded| decoded[usize::from(byte)])
    }
}
