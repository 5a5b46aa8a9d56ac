fn elapsed_seconds() -> f32 {
    return signed_seconds(host.whole_seconds) + host.time_fraction;
}
