//! What a window needs on one operating system and not on the others.

use eframe::EventLoopBuilderHook;

pub const NO_DISPLAY: &str = if cfg!(any(windows, target_os = "macos")) {
    "the editor could not open a window. Run it from the desktop, rather than a remote shell or a service. The \
     commands in `tideforge --help` need no window."
} else {
    "the editor found no display. Run it on an X11 or Wayland desktop, with DISPLAY or WAYLAND_DISPLAY set (on \
     Debian and Ubuntu it needs `libxkbcommon-x11-0`, `libxcursor1` and `libxi6`; without a desktop, install \
     `xvfb`). The commands in `tideforge --help` need no display."
};

/// On macOS, winit's own menu ends the process on Cmd+Q. Without it the keys reach the editor, which asks first.
pub fn event_loop_hook() -> Option<EventLoopBuilderHook> {
    #[cfg(target_os = "macos")]
    return Some(Box::new(|builder| {
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(builder, false);
    }));
    #[cfg(not(target_os = "macos"))]
    None
}

/// Closes the console that Windows opened for this program alone, as on a double-click. A shell's is left alone.
///
/// Building a program that has no console would cost the commands their output, and a shell would not wait for them.
#[cfg(windows)]
#[allow(unsafe_code)]
pub fn close_own_console() {
    use std::io::{IsTerminal, stderr, stdin, stdout};

    use windows_sys::Win32::System::Console::{
        FreeConsole, GetConsoleProcessList, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE,
        SetStdHandle,
    };

    let streams = [
        (STD_INPUT_HANDLE, stdin().is_terminal()),
        (STD_OUTPUT_HANDLE, stdout().is_terminal()),
        (STD_ERROR_HANDLE, stderr().is_terminal()),
    ];
    let mut process_id = 0;
    // SAFETY: the list has room for the one id that is asked for. The console's handles are forgotten before
    // they are closed, and the standard library reads a null one as a stream that leads nowhere.
    unsafe {
        if GetConsoleProcessList(&mut process_id, 1) == 1 {
            for (stream, _) in streams.into_iter().filter(|&(_, is_console)| is_console) {
                SetStdHandle(stream, std::ptr::null_mut());
            }
            FreeConsole();
        }
    }
}

#[cfg(not(windows))]
pub fn close_own_console() {}
