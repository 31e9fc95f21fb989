//! The files of the page, which are built into the crate.

use axum::http::Uri;
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse};

use crate::refusal::{Code, Refusal};

macro_rules! files {
    ($($media_type:literal: $($name:literal)*;)*) => {
        &[$($((concat!("/", $name), $media_type, include_str!(concat!("../web/page/", $name))),)*)*]
    };
}

/// The path, media type and text of each.
const FILES: &[(&str, &str, &str)] = files! {
    "image/svg+xml": "icon.svg";
    "text/css; charset=utf-8": "style.css";
    "text/javascript; charset=utf-8":
        "changes.js" "chart.js" "client.js" "dom.js" "editor.js" "entities.js" "fields.js" "format.js"
        "inspector.js" "main.js" "map.js" "query.js" "scatter.js" "shape.js" "state.js" "storage.js"
        "systems.js" "timeline.js" "watch.js" "widgets.js";
};

/// The media type and text of a file that the page loads.
pub(crate) fn file(path: &str) -> Option<(&'static str, &'static str)> {
    FILES.iter().find(|file| file.0 == path).map(|&(_, media_type, text)| (media_type, text))
}

pub(crate) async fn index() -> Html<&'static str> {
    Html(include_str!("../web/page/index.html"))
}

pub(crate) async fn serve_file(uri: Uri) -> Result<impl IntoResponse, Refusal> {
    let missing =
        || Refusal::new(Code::NotFound, format_args!("there is nothing at {}", uri.path()));
    let (media_type, text) = file(uri.path()).ok_or_else(missing)?;
    Ok(([(CONTENT_TYPE, media_type)], text))
}
