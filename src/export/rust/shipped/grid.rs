/// Four channels for each texel, row by row.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    width: usize,
    texels: Vec<[f32; 4]>,
}

impl Grid {
    fn new([width, height]: [usize; 2], texel: impl Fn(f32, f32) -> [f32; 4]) -> Self {
        let at = |index: usize| texel((index % width) as f32, (index / width) as f32);
        let texels = (0..width * height).map(at).collect();
        Self { width, texels }
    }

    pub fn at(&self, x: f32, y: f32, channel: u32) -> f32 {
        let index = y as usize * self.width + x as usize;
        self.texels[index.min(self.texels.len() - 1)][channel as usize]
    }
}
