//! Why a request was not carried out, as its answer says it.

use std::fmt::Display;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use shoal_persist::SaveError;
use shoal_querylang::TextQueryError;
use shoal_reflect::{ReflectError, ReflectErrorKind};
use shoal_rollback::RollbackError;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Refusal {
    code: Code,
    pub(crate) message: String,
    /// The bytes of a query's text that are at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    span: Option<[usize; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Code {
    BadRequest,
    BadToken,
    BadHost,
    BadOrigin,
    ReadOnly,
    NotFound,
    Gone,
    BadMethod,
    NoTimeline,
    NotHeld,
    ReplayDiffers,
    TooLarge,
    BadQuery,
    Refused,
    TooMany,
    Panicked,
    Stopped,
}

impl Refusal {
    pub(crate) fn new(code: Code, message: impl Display) -> Self {
        Self { code, message: message.to_string(), span: None, suggestion: None }
    }

    pub(crate) fn panicked() -> Self {
        Self::new(Code::Panicked, "answering the request panicked; the game's output says where")
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self.code {
            Code::BadRequest => StatusCode::BAD_REQUEST,
            Code::BadToken => StatusCode::UNAUTHORIZED,
            Code::BadHost | Code::BadOrigin | Code::ReadOnly => StatusCode::FORBIDDEN,
            Code::NotFound | Code::Gone => StatusCode::NOT_FOUND,
            Code::BadMethod => StatusCode::METHOD_NOT_ALLOWED,
            Code::NoTimeline | Code::NotHeld | Code::ReplayDiffers => StatusCode::CONFLICT,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::BadQuery | Code::Refused => StatusCode::UNPROCESSABLE_ENTITY,
            Code::TooMany => StatusCode::TOO_MANY_REQUESTS,
            Code::Panicked => StatusCode::INTERNAL_SERVER_ERROR,
            Code::Stopped => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, Json(serde_json::json!({ "error": self }))).into_response()
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self::new(Code::BadRequest, error)
    }
}

impl From<ReflectError> for Refusal {
    fn from(error: ReflectError) -> Self {
        let code =
            if error.kind() == ReflectErrorKind::NoSuchEntity { Code::Gone } else { Code::Refused };
        Self { suggestion: error.nearest().map(Into::into), ..Self::new(code, error) }
    }
}

impl From<TextQueryError> for Refusal {
    fn from(error: TextQueryError) -> Self {
        Self {
            span: Some([error.span().start, error.span().end]),
            suggestion: error.nearest().map(Into::into),
            ..Self::new(Code::BadQuery, error.message())
        }
    }
}

impl From<RollbackError> for Refusal {
    fn from(error: RollbackError) -> Self {
        match error {
            RollbackError::Desync(desync) => {
                let message = format!("the replay differs, so no writer can be named: {desync}");
                Self::new(Code::ReplayDiffers, message)
            }
            RollbackError::NotHeld { .. } => Self::new(Code::NotHeld, error),
            _ => Self::new(Code::Refused, error),
        }
    }
}

impl From<SaveError> for Refusal {
    fn from(error: SaveError) -> Self {
        Self::new(Code::Refused, error)
    }
}
