//! What `--explain` says of OpenMP's data sharing.

/// The attribute of each variable in each construct, and the rule that gave it.
pub fn remarks(program: &hir::Program) -> Vec<opt::Remark> {
    let mut remarks = Vec::new();
    for body in &program.bodies {
        hir::visit::walk_block(&body.block, &mut |stmt| {
            for sharing in stmt.as_openmp().iter().flat_map(|construct| &construct.sharing) {
                let name = &program.variables[sharing.variable].name;
                let message = format!("`{name}` is {}: {}", sharing.attribute.name(), sharing.rule);
                remarks.push(opt::Remark { span: stmt.span, kind: opt::RemarkKind::Sharing, message });
            }
        });
    }
    remarks
}
