//! What a researcher does in several requests.

use crate::{Browser, Method, Page};

impl Browser {
    /// Sends a form with one file.
    pub async fn upload(
        &mut self,
        path: &str,
        fields: &[(&str, &str)],
        file: &[u8],
    ) -> std::io::Result<Page> {
        let head =
            |about: String| format!("--edge\r\nContent-Disposition: form-data; {about}\r\n\r\n");
        let texts = fields
            .iter()
            .map(|(name, text)| format!("{}{text}\r\n", head(format!("name=\"{name}\""))));
        let before = String::from_iter(texts) + &head("name=\"file\"; filename=\"file\"".into());
        let body = [before.as_bytes(), file, b"\r\n--edge--\r\n"].concat();
        self.try_send(Method::POST, path, "multipart/form-data; boundary=edge", body).await
    }

    /// Previews the table as a new study, and gives the form that imports it.
    pub async fn import_form(&mut self, study: &str, table: &str) -> (String, String) {
        let page = self.upload("/import", &[("name", study)], table.as_bytes()).await.unwrap();
        let names = page.attributes("name=\"use.", "name");
        let uses = Vec::from_iter(names.into_iter().zip(page.attributes("selected", "value")));
        let uses = uses.iter().map(|(name, value)| (&**name, &**value));
        page.form(&Vec::from_iter([("act", "import"), ("name", study)].into_iter().chain(uses)))
    }

    /// Asks to erase the study, and gives the form that confirms it.
    pub async fn erasing_form(&mut self, study: &str) -> (String, String) {
        self.post(&format!("/studies/{study}/delete"), &[("whole_study", "yes")]).await.form(&[])
    }
}
