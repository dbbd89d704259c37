//! The values that FORALL saves, and then replays in the same order.

#[derive(Default)]
pub struct Stack {
    storage: Vec<u128>,
    pushed: usize,
    replayed: usize,
}

/// Moves `cursor` past a value, and returns its offset.
fn step(cursor: &mut usize, bytes: i64) -> usize {
    let bytes = bytes.max(0) as usize;
    let alignment = 1 << (bytes | size_of::<u128>()).trailing_zeros();
    let offset = cursor.next_multiple_of(alignment);
    *cursor = offset + bytes;
    offset
}

entries! {
    fn stack_new() -> *mut Stack {
        Box::into_raw(Box::default())
    }

    fn stack_push(stack: &mut Stack, bytes: i64) -> *mut u8 {
        let offset = step(&mut stack.pushed, bytes);
        stack.storage.resize(stack.pushed.div_ceil(size_of::<u128>()), 0);
        stack.storage.as_mut_ptr().byte_add(offset).cast()
    }

    fn stack_next(stack: &mut Stack, bytes: i64) -> *mut u8 {
        stack.storage.as_mut_ptr().byte_add(step(&mut stack.replayed, bytes)).cast()
    }

    fn stack_rewind(stack: &mut Stack) {
        stack.replayed = 0;
    }

    fn stack_free(stack: *mut Stack) {
        drop(Box::from_raw(stack));
    }
}
