//! The language server.
//!
//! Input: the messages of an editor, on standard input, and an [`index::Host`] for the files that it has not opened.
//! Output: answers and diagnostics, on standard output.
//!
//! Invariants: one thread takes the messages in order, so every answer is about the text as it was when the question
//! was asked. A question about one place waits only for that file and the modules that it uses. The other files catch
//! up while the user is not typing, or when a question is about the whole project.

mod comments;
mod completion;
mod convert;
mod cursor;
mod diagnostics;
mod hierarchy;
mod hover;
mod navigation;
mod rename;
mod server;
mod signature;
mod symbols;
mod typed;

use std::path::PathBuf;

use lsp_server::{Connection, IoThreads};
use lsp_types::InitializeParams;
use serde_json::json;

/// An editor that has introduced itself.
pub struct Session {
    connection: Connection,
    threads: IoThreads,
    client: InitializeParams,
}

impl Session {
    pub fn start() -> Result<Session, String> {
        let (connection, threads) = Connection::stdio();
        let (id, client) = connection.initialize_start().map_err(|error| error.to_string())?;
        let client = serde_json::from_value(client).map_err(|error| format!("cannot read `initialize`: {error}"))?;
        let capabilities = json!({
            "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL},
            "hoverProvider": true,
            "definitionProvider": true,
            "declarationProvider": true,
            "typeDefinitionProvider": true,
            "implementationProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "renameProvider": {"prepareProvider": true},
            "completionProvider": {"triggerCharacters": ["%"]},
            "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
            "documentSymbolProvider": true,
            "workspaceSymbolProvider": true,
            "callHierarchyProvider": true,
            "typeHierarchyProvider": true,
        });
        let server = json!({"name": "oxfort", "version": env!("CARGO_PKG_VERSION")});
        let reply = json!({"capabilities": capabilities, "serverInfo": server});
        connection.initialize_finish(id, reply).map_err(|error| error.to_string())?;
        Ok(Session { connection, threads, client })
    }

    /// The folders that the editor has open.
    #[expect(deprecated, reason = "some editors still send only `rootUri`")]
    pub fn roots(&self) -> Vec<PathBuf> {
        let folders = self.client.workspace_folders.iter().flatten().map(|folder| &folder.uri);
        let mut roots: Vec<PathBuf> = self.client.root_uri.iter().chain(folders).map(convert::path).collect();
        roots.dedup();
        roots
    }

    /// Returns when the editor leaves, with whether it asked for a shutdown first.
    pub fn serve(self, host: &dyn index::Host, sources: Vec<PathBuf>) -> Result<bool, String> {
        let workspace = index::Workspace::new(host, sources)?;
        let is_orderly = server::Server::new(&self.connection, &self.client.capabilities, host, workspace).run();
        drop(self.connection);
        self.threads.join().map_err(|error| format!("cannot talk to the editor: {error}"))?;
        Ok(is_orderly)
    }
}
