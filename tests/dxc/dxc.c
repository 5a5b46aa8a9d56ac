// dxc.exe ARGUMENT... FILE   Stands in for DXC's command where there is only its dxcompiler.dll.
// It prints the messages, writes no code, and fails if the compiler does.
#include <stdio.h>
#include <windows.h>

// dxcapi.h is C++, so methods are called by their places in each COM interface.
typedef struct { void **methods; } Object;
#define CALL(Result, object, method, ...) ((Result (*)())(object)->methods[method])(object, ##__VA_ARGS__)
enum { COMPILER_COMPILE = 3, RESULT_STATUS = 3, RESULT_MESSAGES = 5, BLOB_BYTES = 3, BLOB_SIZE = 4 };

static const GUID COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID COMPILER = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID RESULT = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};

int wmain(int count, wchar_t **arguments) {
    static char text[1 << 25];
    HMODULE library = LoadLibraryA("dxcompiler.dll");
    FILE *file = _wfopen(arguments[count - 1], L"rb");
    if (!library || !file) {
        puts("cannot open dxcompiler.dll, or the shader");
        return 2;
    }
    struct { void *bytes; size_t size; UINT32 encoding; } source = {text, fread(text, 1, sizeof text, file), CP_UTF8};

    Object *compiler, *result, *messages;
    HRESULT status;
    ((HRESULT (*)())GetProcAddress(library, "DxcCreateInstance"))(&COMPILER_CLASS, &COMPILER, &compiler);
    CALL(HRESULT, compiler, COMPILER_COMPILE, &source, arguments + 1, count - 2, NULL, &RESULT, &result);
    CALL(HRESULT, result, RESULT_STATUS, &status);
    CALL(HRESULT, result, RESULT_MESSAGES, &messages);
    if (messages) fwrite(CALL(char *, messages, BLOB_BYTES), 1, CALL(size_t, messages, BLOB_SIZE), stdout);
    return status != S_OK;
}
