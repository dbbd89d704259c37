//! From a file as an editor or a tool has saved it to the text that was meant.

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// One byte for each ASCII character, and a line feed at the end of each line, with no marks or padding.
pub(crate) fn plain_text(bytes: Vec<u8>) -> Vec<u8> {
    let mut bytes = narrowed(bytes);
    if !bytes.contains(&b'\n') {
        // Old Macs ended lines with a carriage return alone.
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    while bytes.pop_if(|byte| *byte == 0).is_some() {}
    bytes.truncate(bytes.trim_ascii_end().strip_suffix(b"\x1a").map_or(bytes.len(), <[u8]>::len));
    without_byte_order_marks(bytes)
}

/// Files that have been joined have one at the start of any line.
fn without_byte_order_marks(bytes: Vec<u8>) -> Vec<u8> {
    if memchr::memmem::find(&bytes, BYTE_ORDER_MARK).is_none() {
        return bytes;
    }
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    lines.flat_map(|line| line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line)).copied().collect()
}

/// UTF-16 and UTF-32, as Windows tools save them, become UTF-8.
fn narrowed(bytes: Vec<u8>) -> Vec<u8> {
    let from_16 = |text: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&text.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let from_32 = |text: &[u8], unit: fn([u8; 4]) -> u32| -> String {
        text.as_chunks().0.iter().map(|&it| char::from_u32(unit(it)).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    match &bytes[..] {
        [0xff, 0xfe, 0, 0, text @ ..] => from_32(text, u32::from_le_bytes).into(),
        [0, 0, 0xfe, 0xff, text @ ..] => from_32(text, u32::from_be_bytes).into(),
        [0xff, 0xfe, text @ ..] => from_16(text, u16::from_le_bytes).into(),
        [0xfe, 0xff, text @ ..] => from_16(text, u16::from_be_bytes).into(),
        [1..=127, 0, 1..=127, 0, ..] => from_16(&bytes, u16::from_le_bytes).into(),
        [0, 1..=127, 0, 1..=127, ..] => from_16(&bytes, u16::from_be_bytes).into(),
        _ => bytes,
    }
}
