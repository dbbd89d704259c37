//! Says of each DO loop, as it was written, whether its iterations are independent. It changes nothing.

use ir::*;

use super::accumulators::Accumulator;
use super::legality::{Analyser, Obstacle, Own};
use super::scalars::Scalars;
use super::work_arrays::allowing_work_arrays;
use super::{LARGEST, replace_loops};
use crate::RemarkKind;
use crate::context::Context;
use crate::inspect::{calls_or_stops, leaves, size};

pub fn explain(cx: &mut Context) {
    if !cx.options.explains {
        return;
    }
    replace_loops(cx, |cx, analyser, stmt| {
        let Stmt::Loop(counted) = stmt else { return None };
        (!counted.is_independent).then_some(())?;
        let verdict = verdict(cx, analyser, counted);
        match verdict {
            _ if counted.promise == Promise::Simd => {
                cx.remark(counted.span, RemarkKind::Independent, "`simd` lets the iterations of this loop run together")
            }
            Ok(()) => cx.remark(counted.span, RemarkKind::Independent, "the iterations of this loop are independent"),
            Err(obstacle) => {
                let message = format!("this loop runs in order: {}", obstacle.reason(cx));
                cx.remark(counted.span, RemarkKind::Ordered, message);
            }
        }
        None
    });
}

fn verdict(cx: &Context, analyser: &mut Analyser, counted: &Loop) -> Result<(), Obstacle> {
    if calls_or_stops(&counted.body) {
        return Err(Obstacle::Call);
    } else if leaves(&counted.body) {
        return Err(Obstacle::Exit);
    } else if size(&counted.body) > LARGEST {
        return Err(Obstacle::Size);
    }
    let is_free = |it: &Accumulator| it.may_be_reordered(cx.options);
    let mut own = Own::new(&cx.body, counted, &Scalars::of_loop(&cx.body, counted), is_free);
    let test = |analyser: &mut Analyser, own: &Own| analyser.parallelism(&cx.body, counted, own);
    allowing_work_arrays(cx, analyser, counted, &mut own, test).map(drop)
}
