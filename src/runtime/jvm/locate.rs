//! Tells a JVM where its paths lie in a scratch layer. `Locator.java` asks.

use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::thread;

use super::wire::{Connection, Message, MessageFields, Tag, out_of_step};
use crate::base::cancel::Cancel;
use crate::base::error::{At, Result};
use crate::hadoop::storage::{ScratchLayer, WriteIntent};

/// The answer to a [`Tag::Locate`], whose fields are a path and the name of a `Locator.Intent`.
pub fn answer_locate(layer: &ScratchLayer, mut fields: MessageFields) -> Result<Message> {
    let path = fields.path()?;
    let place = match fields.text()?.as_str() {
        // A path that cannot be followed fails in the JVM as it would without a layer.
        "EXAMINE" => Ok(layer.for_examining(&path).unwrap_or(path)),
        "LIST" => Ok(layer.for_reading(&path).unwrap_or(path)),
        "REPLACE" => layer.for_writing(&path, WriteIntent::Replace),
        "MODIFY" => layer.for_writing(&path, WriteIntent::Modify),
        "ATTRIBUTES" => layer.for_writing(&path, WriteIntent::Attributes),
        "ENTRY" => layer.for_writing(&path, WriteIntent::Entry),
        _ => return Err(out_of_step()),
    };
    Ok(match place {
        Ok(place) => Message::new(Tag::Done).path(&place),
        Err(error) => Message::new(Tag::Refused).bytes(error.message()),
    })
}

/// Answers one JVM's questions about its layer, on a socket of its own, until it is dropped.
pub struct LayerServer {
    socket: PathBuf,
    cancel: Cancel,
}

impl LayerServer {
    pub fn start(layer: &ScratchLayer, socket: PathBuf) -> Result<Self> {
        let listener = UnixListener::bind(&socket).at("listen at", &socket)?;
        let server = Self {
            socket,
            cancel: Cancel::default(),
        };
        let layer = layer.clone();
        let cancel = server.cancel.clone();
        thread::Builder::new()
            .spawn(move || serve(&listener, &layer, &cancel))
            .at("listen at", &server.socket)?;
        Ok(server)
    }
}

impl Drop for LayerServer {
    fn drop(&mut self) {
        self.cancel.cancel();
        // This wakes the thread if it is waiting for a connection.
        let _ = UnixStream::connect(&self.socket);
    }
}

/// The JVM has one connection at a time. It opens another if an interrupt has closed the first.
fn serve(listener: &UnixListener, layer: &ScratchLayer, cancel: &Cancel) {
    while cancel.check().is_ok()
        && let Ok((stream, _)) = listener.accept()
    {
        let _ = answer_all(stream, layer, cancel);
    }
}

fn answer_all(stream: UnixStream, layer: &ScratchLayer, cancel: &Cancel) -> Result<()> {
    let mut connection = Connection::new(stream)?;
    while connection.receive(cancel)? == Tag::Locate {
        connection.send(&answer_locate(layer, connection.fields())?)?;
    }
    Err(out_of_step())
}
