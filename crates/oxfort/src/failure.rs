//! How the command fails: by a fault of the user's, or by one of its own.

/// Why the command stops.
pub enum Failure {
    /// The user has been told.
    Reported,
    Message(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Message(message)
    }
}

pub type Result<T> = std::result::Result<T, Failure>;

/// Tells the user of a failure now, so that the command can go on to the next file.
pub fn keep_going<T>(outcome: Result<T>) -> Result<T> {
    if let Err(Failure::Message(message)) = &outcome {
        eprintln!("oxfort: error: {message}");
    }
    outcome.or(Err(Failure::Reported))
}

pub fn explain_panics() {
    let default = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let activity = source::activity::describe();
        eprintln!("oxfort: internal compiler error{activity}; this is a fault of oxfort, not of the program");
        default(panic);
    }));
}
