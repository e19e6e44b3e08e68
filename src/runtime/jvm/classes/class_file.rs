//! The class file format (chapter 4 of the JVM's specification). Malformed bytes give `None`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::class_bytes::ClassBytes;

pub const MAIN_DESCRIPTOR: &str = "([Ljava/lang/String;)V";
const MAGIC: [u8; 4] = [0xca, 0xfe, 0xba, 0xbe];
const PUBLIC: u16 = 0x1;
const PRIVATE: u16 = 0x2;
const STATIC: u16 = 0x8;
const FINAL: u16 = 0x10;
const ABSTRACT: u16 = 0x400;
const SYNTHETIC: u16 = 0x1000;

/// A field or a method, as code refers to it. Class names are dotted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Member {
    pub class: Arc<str>,
    pub name: Arc<str>,
    /// The type as the JVM writes it, such as `(ILjava/lang/String;)V`.
    pub descriptor: Arc<str>,
}

/// A method or field that a class declares. Fields and abstract methods have no code.
pub struct Declaration {
    pub id: Member,
    flags: u16,
    pub code: Vec<u8>,
    /// The source line that starts at each offset of the code.
    pub lines: BTreeMap<i64, u16>,
}

impl Declaration {
    pub fn is_public(&self) -> bool {
        self.flags & PUBLIC != 0
    }

    pub fn is_private(&self) -> bool {
        self.flags & PRIVATE != 0
    }

    /// Whether the compiler wrote it, as it does the bridge to a method with narrower types.
    pub fn is_synthetic(&self) -> bool {
        self.flags & SYNTHETIC != 0
    }

    pub fn is_static(&self) -> bool {
        self.flags & STATIC != 0
    }

    pub fn is_final(&self) -> bool {
        self.flags & FINAL != 0
    }
}

/// An entry of the constant pool. The numbers are places of other entries.
enum PoolEntry {
    Text(Arc<str>),
    Class(u16),
    Literal(u16),
    Member { class: u16, signature: u16 },
    Signature { name: u16, descriptor: u16 },
    Handle(u16),
    CallSite { bootstrap: u16, signature: u16 },
    Other,
}

/// The parts of a class file that `mr` needs.
#[derive(Default)]
pub struct ClassFile {
    pub name: Arc<str>,
    /// The superclass, then the interfaces.
    pub supertypes: Vec<Arc<str>>,
    pub fields: Vec<Declaration>,
    pub methods: Vec<Declaration>,
    pub is_final: bool,
    pub is_abstract: bool,
    /// Whether it is nested in another class, and is not static.
    pub is_inner: bool,
    pub source_file: Option<Arc<str>>,
    /// Its type parameters, and its supertypes with their type arguments.
    pub signature: Option<Arc<str>>,
    pool: Vec<PoolEntry>,
    bootstrap_arguments: Vec<Vec<u16>>,
}

/// Reads only the header, which is the same in every version.
pub fn java_version(bytes: &[u8]) -> Option<u32> {
    let mut bytes = ClassBytes(bytes.strip_prefix(&MAGIC)?);
    let _minor = bytes.u16()?;
    u32::from(bytes.u16()?).checked_sub(44)
}

impl ClassFile {
    pub fn parse(bytes: &[u8]) -> Option<ClassFile> {
        let mut bytes = ClassBytes(bytes.strip_prefix(&MAGIC)?);
        let _version = bytes.take(4)?;
        let mut class = ClassFile {
            pool: read_pool(&mut bytes)?,
            ..ClassFile::default()
        };
        let flags = bytes.u16()?;
        class.is_final = flags & FINAL != 0;
        class.is_abstract = flags & ABSTRACT != 0;
        class.name = class.class_at(bytes.u16()?)?;
        let superclass = bytes.u16()?;
        class.supertypes.extend(class.class_at(superclass));
        for interface in bytes.list()? {
            class.supertypes.push(class.class_at(interface)?);
        }
        class.fields = class.read_declarations(&mut bytes)?;
        class.methods = class.read_declarations(&mut bytes)?;
        for _ in 0..bytes.u16()? {
            class.read_attribute(&mut bytes)?;
        }
        Some(class)
    }

    fn read_attribute(&mut self, bytes: &mut ClassBytes) -> Option<()> {
        let name = self.text_at(bytes.u16()?)?;
        let mut body = ClassBytes(bytes.block()?);
        match &*name {
            "BootstrapMethods" => {
                for _ in 0..body.u16()? {
                    let _factory = body.u16()?;
                    self.bootstrap_arguments.push(body.list()?);
                }
            }
            "InnerClasses" => {
                for _ in 0..body.u16()? {
                    let nested = self.class_at(body.u16()?)?;
                    let _outer_and_name = body.take(4)?;
                    let flags = body.u16()?;
                    self.is_inner |= nested == self.name && flags & STATIC == 0;
                }
            }
            "SourceFile" => self.source_file = self.text_at(body.u16()?),
            "Signature" => self.signature = self.text_at(body.u16()?),
            _ => {}
        }
        Some(())
    }

    fn read_declarations(&self, bytes: &mut ClassBytes) -> Option<Vec<Declaration>> {
        let mut declarations = Vec::new();
        for _ in 0..bytes.u16()? {
            let flags = bytes.u16()?;
            let id = Member {
                class: self.name.clone(),
                name: self.text_at(bytes.u16()?)?,
                descriptor: self.text_at(bytes.u16()?)?,
            };
            let mut code = Vec::new();
            let mut lines = BTreeMap::new();
            for _ in 0..bytes.u16()? {
                let attribute = self.text_at(bytes.u16()?)?;
                let mut body = ClassBytes(bytes.block()?);
                if &*attribute == "Code" {
                    let _stack_and_local_sizes = body.take(4)?;
                    code = body.block()?.to_vec();
                    lines = self.read_lines(&mut body)?;
                }
            }
            declarations.push(Declaration {
                id,
                flags,
                code,
                lines,
            });
        }
        Some(declarations)
    }

    /// Reads what follows a method's code.
    fn read_lines(&self, bytes: &mut ClassBytes) -> Option<BTreeMap<i64, u16>> {
        let handlers = usize::from(bytes.u16()?);
        bytes.take(8 * handlers)?;
        let mut lines = BTreeMap::new();
        for _ in 0..bytes.u16()? {
            let attribute = self.text_at(bytes.u16()?)?;
            let mut body = ClassBytes(bytes.block()?);
            if &*attribute == "LineNumberTable" {
                for _ in 0..body.u16()? {
                    lines.insert(i64::from(body.u16()?), body.u16()?);
                }
            }
        }
        Some(lines)
    }

    /// Every field and method that the class's code refers to.
    pub fn members_used(&self) -> Vec<Member> {
        let places = (0..=u16::MAX).take(self.pool.len());
        places.filter_map(|place| self.member_at(place)).collect()
    }

    pub fn literal_at(&self, place: u16) -> Option<Arc<str>> {
        let PoolEntry::Literal(text) = self.entry(place)? else {
            return None;
        };
        self.text_at(*text)
    }

    pub fn method(&self, name: &str, descriptor: &str) -> Option<&Declaration> {
        self.methods
            .iter()
            .find(|method| &*method.id.name == name && &*method.id.descriptor == descriptor)
    }

    fn entry(&self, place: u16) -> Option<&PoolEntry> {
        self.pool.get(usize::from(place))
    }

    fn text_at(&self, place: u16) -> Option<Arc<str>> {
        let PoolEntry::Text(text) = self.entry(place)? else {
            return None;
        };
        Some(text.clone())
    }

    pub fn class_at(&self, place: u16) -> Option<Arc<str>> {
        let PoolEntry::Class(name) = self.entry(place)? else {
            return None;
        };
        Some(self.text_at(*name)?.replace('/', ".").into())
    }

    /// The field, method or call site at this place. A call site has no class.
    pub fn member_at(&self, place: u16) -> Option<Member> {
        let (class, signature) = match self.entry(place)? {
            PoolEntry::Member { class, signature } => (self.class_at(*class)?, signature),
            PoolEntry::CallSite { signature, .. } => (Arc::default(), signature),
            _ => return None,
        };
        let PoolEntry::Signature { name, descriptor } = self.entry(*signature)? else {
            return None;
        };
        Some(Member {
            class,
            name: self.text_at(*name)?,
            descriptor: self.text_at(*descriptor)?,
        })
    }

    /// The text from which the call site at this place joins strings, if it does that.
    pub fn call_site_recipe(&self, place: u16) -> Option<Arc<str>> {
        let PoolEntry::CallSite { bootstrap, .. } = self.entry(place)? else {
            return None;
        };
        let arguments = self.bootstrap_arguments.get(usize::from(*bootstrap))?;
        self.literal_at(*arguments.first()?)
    }

    /// The methods that the call site at this place is made from, such as a lambda's body.
    pub fn call_site_targets(&self, place: u16) -> Option<Vec<Member>> {
        let PoolEntry::CallSite { bootstrap, .. } = self.entry(place)? else {
            return None;
        };
        let mut targets = Vec::new();
        for &argument in self.bootstrap_arguments.get(usize::from(*bootstrap))? {
            if let PoolEntry::Handle(target) = self.entry(argument)? {
                targets.push(self.member_at(*target)?);
            }
        }
        Some(targets)
    }
}

fn read_pool(bytes: &mut ClassBytes) -> Option<Vec<PoolEntry>> {
    let count = usize::from(bytes.u16()?);
    // Places count from 1.
    let mut pool = vec![PoolEntry::Other];
    while pool.len() < count {
        let tag = bytes.u8()?;
        pool.push(read_pool_entry(tag, bytes)?);
        // A long or a double takes two places.
        if matches!(tag, 5 | 6) {
            pool.push(PoolEntry::Other);
        }
    }
    Some(pool)
}

fn read_pool_entry(tag: u8, bytes: &mut ClassBytes) -> Option<PoolEntry> {
    Some(match tag {
        1 => {
            let length = usize::from(bytes.u16()?);
            PoolEntry::Text(String::from_utf8_lossy(bytes.take(length)?).into())
        }
        7 => PoolEntry::Class(bytes.u16()?),
        9..=11 => PoolEntry::Member {
            class: bytes.u16()?,
            signature: bytes.u16()?,
        },
        12 => PoolEntry::Signature {
            name: bytes.u16()?,
            descriptor: bytes.u16()?,
        },
        15 => {
            let _kind = bytes.u8()?;
            PoolEntry::Handle(bytes.u16()?)
        }
        18 => PoolEntry::CallSite {
            bootstrap: bytes.u16()?,
            signature: bytes.u16()?,
        },
        8 => PoolEntry::Literal(bytes.u16()?),
        16 | 19 | 20 => bytes.take(2).and(Some(PoolEntry::Other))?,
        3 | 4 | 17 => bytes.take(4).and(Some(PoolEntry::Other))?,
        5 | 6 => bytes.take(8).and(Some(PoolEntry::Other))?,
        _ => return None,
    })
}
