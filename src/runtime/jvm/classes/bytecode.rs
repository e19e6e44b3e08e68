//! Decodes a method's code (chapter 6 of the JVM's specification) into the few operations that
//! matter to static fields.

use std::sync::Arc;

use super::class_bytes::ClassBytes;
use super::class_file::{ClassFile, Member};

/// What an instruction does. Counts are in slots: a long or a double takes two.
pub enum Operation {
    /// Takes and gives numbers, or only looks at references.
    Plain {
        pops: usize,
        pushes: usize,
    },
    LoadLocal(u16),
    StoreLocal(u16),
    /// Copies the top `count` slots to below the `under` slots that follow them.
    Duplicate {
        count: usize,
        under: usize,
    },
    Swap,
    /// Drops a result that nothing uses.
    Discard,
    /// Reads a reference from an array.
    LoadElement,
    StoreElement {
        slots: usize,
    },
    GetStatic(Member),
    PutStatic(Member),
    GetField(Member),
    PutField(Member),
    Call {
        method: Member,
        has_receiver: bool,
    },
    /// Makes a lambda or joins strings.
    CallSite {
        site: Member,
        targets: Vec<Member>,
        /// The constant parts of the joined string.
        recipe: Option<Arc<str>>,
    },
    New(Arc<str>),
    ClassLiteral(Arc<str>),
    StringLiteral(Arc<str>),
    Cast(Arc<str>),
    /// Goes to one of the `distances`, which count from this instruction.
    Branch {
        pops: usize,
        distances: Vec<i32>,
        falls_through: bool,
    },
    /// Returns or throws, with a reference or without.
    Leave {
        with_reference: bool,
    },
}

/// An operation and its place in the code.
pub struct PlacedOperation {
    pub offset: i64,
    pub operation: Operation,
}

pub fn decode(class: &ClassFile, code: &[u8]) -> Option<Vec<PlacedOperation>> {
    let mut bytes = ClassBytes(code);
    let mut operations = Vec::new();
    while !bytes.0.is_empty() {
        let offset = code.len() - bytes.0.len();
        let operation = match bytes.u8()? {
            opcode @ (21..=45 | 54..=78 | 132) => local(opcode, false, &mut bytes)?,
            196 => local(bytes.u8()?, true, &mut bytes)?,
            opcode @ (153..=177 | 191 | 198..=200) => control(opcode, offset, &mut bytes)?,
            opcode @ (18 | 19 | 178..=187 | 192) => with_constant(opcode, class, &mut bytes)?,
            opcode => on_stack(opcode, &mut bytes)?,
        };
        operations.push(PlacedOperation {
            offset: offset as i64,
            operation,
        });
    }
    Some(operations)
}

fn plain(pops: usize, pushes: usize) -> Operation {
    Operation::Plain { pops, pushes }
}

/// Opcodes come in runs of int, long, float, double: every second one takes two slots.
fn width(place_in_run: u8) -> usize {
    1 + usize::from(place_in_run % 2)
}

fn local(opcode: u8, wide: bool, bytes: &mut ClassBytes) -> Option<Operation> {
    let mut operand = || {
        if wide {
            bytes.u16()
        } else {
            bytes.u8().map(u16::from)
        }
    };
    Some(match opcode {
        21..=24 => operand().and(Some(plain(0, width(opcode - 21))))?,
        25 => Operation::LoadLocal(operand()?),
        26..=41 => plain(0, width((opcode - 26) / 4)),
        42..=45 => Operation::LoadLocal(u16::from(opcode - 42)),
        54..=57 => operand().and(Some(plain(width(opcode - 54), 0)))?,
        58 => Operation::StoreLocal(operand()?),
        59..=74 => plain(width((opcode - 59) / 4), 0),
        75..=78 => Operation::StoreLocal(u16::from(opcode - 75)),
        132 => operand().and(operand()).and(Some(plain(0, 0)))?, // iinc
        _ => return None,
    })
}

fn control(opcode: u8, offset: usize, bytes: &mut ClassBytes) -> Option<Operation> {
    let distances = match opcode {
        172..=175 | 177 => {
            return Some(Operation::Leave {
                with_reference: false,
            });
        }
        176 | 191 => {
            return Some(Operation::Leave {
                with_reference: true,
            });
        }
        168 | 169 => return None, // jsr and ret, which Java 7 banned
        170 | 171 => switch_distances(opcode, offset, bytes)?,
        200 => vec![bytes.i32()?],
        _ => vec![i32::from(bytes.u16()?.cast_signed())],
    };
    let pops = match opcode {
        167 | 200 => 0, // goto
        159..=166 => 2, // if_icmp and if_acmp
        _ => 1,
    };
    let falls_through = !matches!(opcode, 167 | 170 | 171 | 200);
    Some(Operation::Branch {
        pops,
        distances,
        falls_through,
    })
}

fn switch_distances(opcode: u8, offset: usize, bytes: &mut ClassBytes) -> Option<Vec<i32>> {
    let _padding = bytes.take(3 - offset % 4)?;
    let mut distances = vec![bytes.i32()?];
    if opcode == 170 {
        for _case in bytes.i32()?..=bytes.i32()? {
            distances.push(bytes.i32()?);
        }
    } else {
        for _ in 0..bytes.i32()? {
            let _case = bytes.i32()?;
            distances.push(bytes.i32()?);
        }
    }
    Some(distances)
}

fn with_constant(opcode: u8, class: &ClassFile, bytes: &mut ClassBytes) -> Option<Operation> {
    let place = if opcode == 18 {
        u16::from(bytes.u8()?)
    } else {
        bytes.u16()?
    };
    if matches!(opcode, 185 | 186) {
        let _unused = bytes.take(2)?;
    }
    Some(match opcode {
        18 | 19 => match class.literal_at(place) {
            Some(text) => Operation::StringLiteral(text),
            None => class
                .class_at(place)
                .map_or(plain(0, 1), Operation::ClassLiteral),
        },
        178 => Operation::GetStatic(class.member_at(place)?),
        179 => Operation::PutStatic(class.member_at(place)?),
        180 => Operation::GetField(class.member_at(place)?),
        181 => Operation::PutField(class.member_at(place)?),
        182..=185 => Operation::Call {
            method: class.member_at(place)?,
            has_receiver: opcode != 184,
        },
        186 => Operation::CallSite {
            site: class.member_at(place)?,
            targets: class.call_site_targets(place)?,
            recipe: class.call_site_recipe(place),
        },
        187 => Operation::New(class.class_at(place)?),
        _ => Operation::Cast(class.class_at(place)?),
    })
}

fn on_stack(opcode: u8, bytes: &mut ClassBytes) -> Option<Operation> {
    let operands = bytes.take(match opcode {
        16 | 188 => 1,
        17 | 20 | 189 | 193 => 2,
        197 => 3,
        _ => 0,
    })?;
    Some(match opcode {
        0 | 116..=119 => plain(0, 0),             // nop, negation
        1..=8 | 11..=13 | 16 | 17 => plain(0, 1), // constants
        9 | 10 | 14 | 15 | 20 => plain(0, 2),
        46 | 48 | 51..=53 | 136 | 137 | 142 | 144 | 149 | 150 => plain(2, 1), // array loads, casts
        47 | 49 | 138 | 143 => plain(2, 2),
        50 => Operation::LoadElement,
        80 | 82 => Operation::StoreElement { slots: 2 },
        79 | 81 | 83..=86 => Operation::StoreElement { slots: 1 },
        87 => Operation::Discard,
        120..=125 | 194 | 195 => plain(1, 0), // shifts, monitors
        88 => plain(2, 0),
        89..=91 => Operation::Duplicate {
            count: 1,
            under: usize::from(opcode - 89),
        },
        92..=94 => Operation::Duplicate {
            count: 2,
            under: usize::from(opcode - 92),
        },
        95 => Operation::Swap,
        96..=115 | 126..=131 => plain(2 * width(opcode), width(opcode)), // arithmetic
        133 | 135 | 140 | 141 => plain(1, 2),                            // widening
        134 | 139 | 145..=147 | 188..=190 | 193 => plain(1, 1), // casts, new arrays, instanceof
        148 | 151 | 152 => plain(4, 1),                         // comparisons
        197 => plain(usize::from(*operands.last()?), 1),        // multianewarray
        _ => return None,
    })
}
