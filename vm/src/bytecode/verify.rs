//! Proves that a body is safe to run without further checks, and finds how much stack it needs.

use std::collections::HashSet;
use std::fmt;

use bitvec::bitvec;

use super::{
    BlockArgument, Body, BodyKind, CallSite, Flow, HandlerKind, Instruction, Literal, Operand,
    Parameters,
};

/// Why a body may not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    body: String,
    offset: Option<usize>,
    rule: Rule,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid bytecode in {}", self.body)?;
        if let Some(offset) = self.offset {
            write!(f, ", instruction {offset}")?;
        }
        write!(f, ": {}", self.rule)
    }
}

impl std::error::Error for VerifyError {}

type Rule = &'static str;

const LINES: Rule = "each instruction must have one line";
const PARAMETERS_FIT: Rule = "the parameters must fit the locals";
const PARAMETER_OWNER: Rule = "only methods and blocks may have parameters";
const OPTIONAL_LIMIT: Rule = "there are too many optional and keyword parameters";
const OPERAND_RANGE: Rule = "an operand must refer to something that exists";
const STRING_LITERAL: Rule = "only a string literal can be copied";
const SITE_SHAPE: Rule = "a site's splat and keywords must agree with its arguments";
const SITE_SHARED: Rule = "no two instructions may share a site";
const SITE_PLAIN: Rule = "an operator's site must have just the arguments that the operator pops";
const YIELD_BLOCK: Rule = "yield cannot pass a block";
const CHILD_KIND: Rule = "a child must be of the kind that its use needs";
const BLOCK_ONLY: Rule = "only a block can break or return from another frame";
const GIVEN: Rule = "only an optional or keyword parameter can be tested for being given";
const FALLS_OFF: Rule = "control must not run off the end";
const UNDERFLOW: Rule = "an instruction must not pop more than the stack holds";
const DEPTH: Rule = "every path to an instruction must leave the same stack depth";
const HANDLER_RANGE: Rule = "a handler's range, target and local must exist";
const HANDLER_DEPTH: Rule = "a handler must not keep values that the code it covers pops";

/// A broken rule, and the instruction that broke it if there is one.
type Violation = (Option<usize>, Rule);

/// Checks a body, but not its children, and returns the greatest depth of its stack.
///
/// `outer_locals` counts the locals of each body that a block can reach, innermost first.
///
/// # Errors
///
/// The first rule that the body breaks.
pub fn verify(body: &Body, outer_locals: &[usize]) -> Result<usize, VerifyError> {
    let outer_locals = if body.kind == BodyKind::Block { outer_locals } else { &[] };
    check(body, outer_locals).map_err(|(offset, rule)| {
        let Body { kind, name, file, line, .. } = body;
        let space = if name.is_empty() { "" } else { " " };
        VerifyError { body: format!("{kind:?}{space}{name} at {file}:{line}"), offset, rule }
    })
}

fn check(body: &Body, outer_locals: &[usize]) -> Result<usize, Violation> {
    check_tables(body).map_err(|rule| (None, rule))?;
    let mut used_sites = bitvec![0; body.sites.len()];
    for (offset, &instruction) in body.instructions.iter().enumerate() {
        check_operands(body, outer_locals, instruction)
            .and_then(|()| match operand(instruction, Operand::Site) {
                Some(site) => require(!used_sites.replace(site, true), SITE_SHARED),
                None => Ok(()),
            })
            .and_then(|()| check_meaning(body, instruction))
            .map_err(|rule| (Some(offset), rule))?;
    }
    let stack = Stack::follow(body)?;
    check_handler_depths(body, &stack.kept)?;
    Ok(stack.deepest)
}

fn require(holds: bool, rule: Rule) -> Result<(), Rule> {
    if holds { Ok(()) } else { Err(rule) }
}

fn operand(instruction: Instruction, wanted: Operand) -> Option<usize> {
    let mut found = None;
    let _ = instruction.map_operands(|kind, value| {
        if kind == wanted {
            found = Some(value as usize);
        }
        value
    });
    found
}

fn check_tables(body: &Body) -> Result<(), Rule> {
    let parameters = &body.parameters;
    let length = body.instructions.len();
    require(body.lines.len() == length, LINES)?;
    require(parameters.locals() <= body.locals.len(), PARAMETERS_FIT)?;
    require(optional_count(parameters) <= Parameters::MOST_OPTIONAL, OPTIONAL_LIMIT)?;
    let is_called = matches!(body.kind, BodyKind::Method | BodyKind::Block);
    require(is_called || *parameters == Parameters::default(), PARAMETER_OWNER)?;
    body.sites.iter().try_for_each(|site| check_site(body, site))?;
    body.handlers.iter().try_for_each(|handler| {
        let exists = match handler.kind {
            HandlerKind::Rescue { target, .. } | HandlerKind::Ensure { target, .. } => {
                (target as usize) < length
            }
            HandlerKind::Handling { local } => (local as usize) < body.locals.len(),
        };
        let range = &handler.range;
        require(exists && range.start <= range.end && range.end as usize <= length, HANDLER_RANGE)
    })
}

fn optional_count(parameters: &Parameters) -> usize {
    usize::from(parameters.optional) + parameters.keywords.len()
}

fn check_site(body: &Body, site: &CallSite) -> Result<(), Rule> {
    require(!site.splat || site.arguments == 1, SITE_SHAPE)?;
    require(!site.keyword_hash || site.arguments > 0, SITE_SHAPE)?;
    if !site.keywords.is_empty() {
        require(!site.splat && !site.keyword_hash, SITE_SHAPE)?;
        require(site.keywords.len() <= usize::from(site.arguments), SITE_SHAPE)?;
        let distinct: HashSet<_> = site.keywords.iter().collect();
        require(distinct.len() == site.keywords.len(), SITE_SHAPE)?;
    }
    match site.block {
        BlockArgument::Literal(child) => check_child(body, child, BodyKind::Block),
        _ => Ok(()),
    }
}

fn check_child(body: &Body, child: u32, kind: BodyKind) -> Result<(), Rule> {
    let child = body.children.get(child as usize).ok_or(OPERAND_RANGE)?;
    require(child.kind == kind, CHILD_KIND)
}

fn check_operands(body: &Body, outer: &[usize], instruction: Instruction) -> Result<(), Rule> {
    let mut locals = body.locals.len();
    let mut in_range = true;
    let _ = instruction.map_operands(|kind, value| {
        let index = value as usize;
        in_range &= match kind {
            Operand::Count | Operand::Integer => true,
            Operand::Depth => {
                let reached = index.checked_sub(1).and_then(|level| outer.get(level));
                reached.inspect(|&&count| locals = count).is_some()
            }
            Operand::Local => index < locals,
            Operand::Target => index < body.instructions.len(),
            Operand::Name | Operand::CachedName => index < body.names.len(),
            Operand::Literal => index < body.literals.len(),
            Operand::Site => index < body.sites.len(),
            Operand::Child => index < body.children.len(),
        };
        value
    });
    require(in_range, OPERAND_RANGE)
}

/// Checks what the table cannot say about an instruction whose operands are in range.
fn check_meaning(body: &Body, instruction: Instruction) -> Result<(), Rule> {
    use Instruction as I;
    match instruction {
        I::String(index) => {
            require(matches!(body.literals[index as usize], Literal::String(_)), STRING_LITERAL)
        }
        I::Lambda(child) => check_child(body, child, BodyKind::Block),
        I::DefineMethod(child) | I::DefineSingletonMethod(child) => {
            check_child(body, child, BodyKind::Method)
        }
        I::OpenClass(child)
        | I::OpenSubclass(child)
        | I::OpenModule(child)
        | I::OpenSingletonClass(child) => check_child(body, child, BodyKind::Class),
        I::Break | I::Return => require(body.kind == BodyKind::Block, BLOCK_ONLY),
        I::JumpIfGiven(parameter, _) => {
            let exists = usize::from(parameter) < optional_count(&body.parameters);
            require(exists && body.parameters.has_given_mask(), GIVEN)
        }
        I::Yield(site) => {
            require(body.sites[site as usize].block == BlockArgument::None, YIELD_BLOCK)
        }
        I::Send(_) | I::Super(_) | I::HasMethod(_) => Ok(()),
        _ => operand(instruction, Operand::Site).map_or(Ok(()), |site| {
            let site = &body.sites[site];
            let (pops, _) = instruction.stack_effect(&body.sites);
            require(is_plain(site) && site.operands() == pops, SITE_PLAIN)
        }),
    }
}

/// Whether a site passes positional arguments and nothing else, as an operator's must.
pub(crate) fn is_plain(site: &CallSite) -> bool {
    !site.splat
        && !site.keyword_hash
        && site.keywords.is_empty()
        && site.block == BlockArgument::None
}

/// The depth of the stack on every path, from the first instruction and from each handler.
struct Stack {
    /// The depth before each instruction that is reached.
    before: Vec<Option<usize>>,
    /// The depth after each instruction's pops, or `usize::MAX` if it is never reached.
    kept: Vec<usize>,
    pending: Vec<(usize, usize)>,
    deepest: usize,
}

impl Stack {
    fn follow(body: &Body) -> Result<Self, Violation> {
        let length = body.instructions.len();
        let (before, kept) = (vec![None; length], vec![usize::MAX; length]);
        let mut stack = Self { before, kept, pending: Vec::new(), deepest: 0 };
        stack.reach(0, 0)?;
        for (target, depth) in body.handlers.iter().filter_map(|handler| landing(handler.kind)) {
            stack.reach(target, depth + 1)?;
        }
        while let Some((offset, depth)) = stack.pending.pop() {
            let instruction = body.instructions[offset];
            let (pops, pushes) = instruction.stack_effect(&body.sites);
            let kept = depth.checked_sub(pops).ok_or((Some(offset), UNDERFLOW))?;
            stack.kept[offset] = kept;
            if let Some(target) = operand(instruction, Operand::Target) {
                stack.reach(target, kept + pushes)?;
            }
            if matches!(instruction.flow(), Flow::Next | Flow::Branch) {
                stack.reach(offset + 1, kept + pushes)?;
            }
        }
        Ok(stack)
    }

    fn reach(&mut self, offset: usize, depth: usize) -> Result<(), Violation> {
        match self.before.get_mut(offset).ok_or((Some(offset), FALLS_OFF))?.replace(depth) {
            Some(known) if known != depth => return Err((Some(offset), DEPTH)),
            Some(_) => {}
            None => self.pending.push((offset, depth)),
        }
        self.deepest = self.deepest.max(depth);
        Ok(())
    }
}

/// The target and depth of a handler that catches.
fn landing(kind: HandlerKind) -> Option<(usize, usize)> {
    match kind {
        HandlerKind::Rescue { target, depth } | HandlerKind::Ensure { target, depth } => {
            Some((target as usize, depth as usize))
        }
        HandlerKind::Handling { .. } => None,
    }
}

/// Finds the shallowest point of every range in one sweep, since nested ranges would make a scan of
/// each one quadratic.
fn check_handler_depths(body: &Body, kept: &[usize]) -> Result<(), Violation> {
    let mut ranges: Vec<_> = (body.handlers.iter())
        .filter_map(|handler| Some((&handler.range, landing(handler.kind)?.1)))
        .collect();
    ranges.sort_by_key(|(range, _)| range.end);
    // The swept instructions that keep less than every later one does.
    let mut minima: Vec<usize> = Vec::new();
    let mut swept = 0;
    for (range, depth) in ranges {
        while swept < range.end as usize {
            while minima.pop_if(|last| kept[*last] >= kept[swept]).is_some() {}
            minima.push(swept);
            swept += 1;
        }
        let first_covered = minima.partition_point(|&offset| offset < range.start as usize);
        if let Some(&offset) = minima.get(first_covered)
            && kept[offset] < depth
        {
            return Err((Some(offset), HANDLER_DEPTH));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::ops::Range;
    use std::rc::Rc;

    use super::super::{Handler, Keyword};
    use super::Instruction::*;
    use super::{super::Literal as Constant, *};

    /// A method with one of everything for an operand to refer to.
    fn method(instructions: &[Instruction]) -> Body {
        Body {
            kind: BodyKind::Method,
            name: "sample".into(),
            file: "a.rb".into(),
            line: 3,
            locals: vec!["x".into()],
            lines: vec![3; instructions.len()],
            instructions: instructions.to_vec(),
            names: vec!["@x".into()],
            literals: vec![Constant::Float(1.0)],
            sites: vec![CallSite::default()],
            children: vec![Rc::default()],
            ..Body::default()
        }
    }

    fn broken(instructions: &[Instruction], change: impl FnOnce(&mut Body)) -> Rule {
        let mut body = method(instructions);
        change(&mut body);
        verify(&body, &[2]).unwrap_err().rule
    }

    fn rescue(range: Range<u32>, target: u32, depth: u32) -> Handler {
        Handler { range, kind: HandlerKind::Rescue { target, depth } }
    }

    #[test]
    fn finds_the_greatest_depth() {
        assert_eq!(verify(&method(&[Nil, Dup, Dup, NewArray(3), Leave]), &[]), Ok(3));
    }

    #[test]
    fn errors_name_the_body_offset_and_rule() {
        let message = verify(&method(&[Nil, Swap]), &[]).unwrap_err().to_string();
        let place = "invalid bytecode in Method sample at a.rb:3, instruction 1";
        assert_eq!(message, format!("{place}: {UNDERFLOW}"));
    }

    #[test]
    fn operands_are_in_range() {
        let strays =
            [Jump(1), GetLocal(1), GetIvar(1), GetGlobal(1), Literal(1), Send(1), Lambda(1)];
        for stray in strays.into_iter().chain([GetOuter(1, 0)]) {
            assert_eq!(broken(&[stray], |_| ()), OPERAND_RANGE, "{stray:?}");
        }
        for stray in [GetOuter(0, 0), GetOuter(2, 0), GetOuter(1, 2)] {
            assert_eq!(broken(&[stray], |body| body.kind = BodyKind::Block), OPERAND_RANGE);
        }
        let block = Body { kind: BodyKind::Block, ..method(&[GetOuter(1, 1), Break]) };
        assert_eq!(verify(&block, &[2]), Ok(1));
    }

    #[test]
    fn instructions_fit_their_operands_and_the_stack() {
        let cases: [(&[Instruction], Rule); 13] = [
            (&[String(0)], STRING_LITERAL),
            (&[Lambda(0)], CHILD_KIND),
            (&[DefineMethod(0)], CHILD_KIND),
            (&[OpenModule(0)], CHILD_KIND),
            (&[Break], BLOCK_ONLY),
            (&[Return], BLOCK_ONLY),
            (&[JumpIfGiven(0, 0)], GIVEN),
            (&[Add(0)], SITE_PLAIN),
            (&[Send(0), Super(0)], SITE_SHARED),
            (&[], FALLS_OFF),
            (&[Nil, JumpIf(0)], FALLS_OFF),
            (&[Nil, Pick(u32::MAX)], UNDERFLOW),
            (&[Nil, Jump(0)], DEPTH),
        ];
        for (instructions, rule) in cases {
            assert_eq!(broken(instructions, |_| ()), rule, "{instructions:?}");
        }
    }

    #[test]
    fn sites_are_consistent() {
        let rule = |instruction, site| broken(&[instruction], |body| body.sites[0] = site);
        let site = |arguments, keywords: &[&str]| {
            let keywords = keywords.iter().map(|&name| name.into()).collect();
            CallSite { arguments, keywords, ..CallSite::default() }
        };
        let passing = |block| CallSite { block, ..site(0, &[]) };
        assert_eq!(rule(Send(0), CallSite { splat: true, ..site(2, &[]) }), SITE_SHAPE);
        assert_eq!(rule(Send(0), CallSite { splat: true, ..site(1, &["a"]) }), SITE_SHAPE);
        assert_eq!(rule(Send(0), CallSite { keyword_hash: true, ..site(0, &[]) }), SITE_SHAPE);
        assert_eq!(rule(Send(0), site(0, &["a"])), SITE_SHAPE);
        assert_eq!(rule(Send(0), site(2, &["a", "a"])), SITE_SHAPE);
        assert_eq!(rule(Send(0), passing(BlockArgument::Literal(0))), CHILD_KIND);
        assert_eq!(rule(Send(0), passing(BlockArgument::Literal(1))), OPERAND_RANGE);
        assert_eq!(rule(Yield(0), passing(BlockArgument::Forwarded)), YIELD_BLOCK);
        assert_eq!(rule(Add(0), passing(BlockArgument::Value)), SITE_PLAIN);
        assert_eq!(rule(Add(0), site(1, &["a"])), SITE_PLAIN);
    }

    #[test]
    fn tables_agree() {
        let code = &[Nil, Leave];
        assert_eq!(broken(code, |body| body.lines.clear()), LINES);
        assert_eq!(broken(code, |body| body.parameters.optional = 1), PARAMETERS_FIT);
        let too_many = |body: &mut Body| {
            body.parameters.optional = 63;
            body.locals.resize(64, "".into());
        };
        assert_eq!(broken(code, too_many), OPTIONAL_LIMIT);
        let in_class =
            |body: &mut Body| (body.kind, body.parameters.rest) = (BodyKind::Class, true);
        assert_eq!(broken(code, in_class), PARAMETER_OWNER);
        let no_mask = |body: &mut Body| body.parameters.keywords.push(Keyword::Required);
        assert_eq!(broken(&[JumpIfGiven(0, 0)], no_mask), GIVEN);
    }

    #[test]
    fn handlers_land_on_what_the_stack_holds() {
        let code = &[Nil, Nil, Pop, Leave, Leave];
        let rule = |handler| broken(code, |body| body.handlers.push(handler));
        assert_eq!(rule(rescue(0..6, 4, 0)), HANDLER_RANGE);
        assert_eq!(rule(rescue(0..1, 5, 0)), HANDLER_RANGE);
        let handling = HandlerKind::Handling { local: 1 };
        assert_eq!(rule(Handler { range: 0..1, kind: handling }), HANDLER_RANGE);
        assert_eq!(rule(rescue(0..1, 0, 0)), DEPTH);
        assert_eq!(rule(rescue(0..3, 4, 1)), HANDLER_DEPTH);
        assert_eq!(rule(rescue(1..4, 4, 1)), HANDLER_DEPTH);
        let body = Body { handlers: vec![rescue(1..3, 4, 1)], ..method(code) };
        assert_eq!(verify(&body, &[]), Ok(2));
    }
}
