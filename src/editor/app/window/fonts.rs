//! The system's fonts, for the scripts that the built-in ones lack.

use eframe::egui::{Context, FontData, FontDefinitions};

/// From each list, the first family that is installed is used.
const FALLBACKS: [&[&str]; 3] = [
    &[
        "Noto Sans CJK SC",
        "Source Han Sans SC",
        "Microsoft YaHei",
        "PingFang SC",
        "Hiragino Sans GB",
        "WenQuanYi Micro Hei",
        "Noto Sans SC",
        "Droid Sans Fallback",
    ],
    &["Yu Gothic", "Meiryo", "Hiragino Sans", "Noto Sans JP", "IPAGothic", "TakaoGothic"],
    &["Malgun Gothic", "Apple SD Gothic Neo", "Noto Sans KR", "NanumGothic"],
];

/// Searching takes a while, so it happens on another thread.
pub fn load_system_fonts(ctx: Context) -> std::thread::JoinHandle<()> {
    std::thread::spawn(move || {
        let mut database = fontdb::Database::new();
        database.load_system_fonts();
        let mut fonts = FontDefinitions::default();
        for names in FALLBACKS {
            let families: Vec<_> = names.iter().map(|name| fontdb::Family::Name(name)).collect();
            let read = |bytes: &[u8], index| FontData { index, ..FontData::from_owned(bytes.to_vec()) };
            let face = database.query(&fontdb::Query { families: &families, ..Default::default() });
            if let Some(data) = face.and_then(|face| database.with_face_data(face, read)) {
                fonts.font_data.insert(names[0].to_owned(), data);
                fonts.families.values_mut().for_each(|family| family.push(names[0].to_owned()));
            }
        }
        ctx.set_fonts(fonts);
        ctx.request_repaint();
    })
}
