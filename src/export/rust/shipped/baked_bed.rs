pub fn exported() -> Option<&'static HeightMap> {
    Some(&EXPORTED)
}

static EXPORTED: std::sync::LazyLock<HeightMap> = std::sync::LazyLock::new(|| {
    let height_m = |bytes: &[u8]| f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]);
    let heights_m = HEIGHTS.chunks(4).map(height_m).collect();
    HeightMap { placement: PLACEMENT, heights_m }
});

/// What a graph reads where a shader has the bed's two images.
impl super::at_point::Frame {
    fn bed(&self) -> &HeightMap {
        self.own_bed.as_ref().unwrap_or_else(|| &EXPORTED)
    }

    pub fn bed_height(&self, column: f32, row: f32, _channel: u32) -> f32 {
        self.bed().texel(column, row)
    }

    pub fn bed_extremes(&self) -> [f32; 2] {
        let widened = |[low, high]: [f32; 2], &height_m: &f32| [low.min(height_m), high.max(height_m)];
        self.bed().heights_m().iter().fold([f32::INFINITY, f32::NEG_INFINITY], widened)
    }

    pub fn bed_placement(&self, column: f32, _row: f32, channel: u32) -> f32 {
        self.bed().placement.texels()[column as usize][channel as usize]
    }
}
