//! Photos and sketches in an answer.

use std::io::{Cursor, Read};

use engine::attempts::{self, drawings};
use engine::export::{self, TableName};
use engine::model::Caller::Operator;
use engine::model::{Duty, Role};
use engine::{Engine, Location, backup, checking};
use image::codecs::jpeg::JpegEncoder;
use image::{ImageEncoder, Rgb, RgbImage};
use serde_json::json;

use crate::lab::{Lab, Student, assert_refused};

const QUESTION: &str = "drawings = true\nchecker = 'gcd-trace'\nparams.steps_required = false";
/// Says that the camera was on its side, and then has text of its own.
const EXIF: &[u8] = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0Taken at home";

fn photo(shade: u8) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(EXIF.to_vec()).unwrap();
    RgbImage::from_pixel(40, 20, Rgb([shade; 3])).write_with_encoder(encoder).unwrap();
    file
}

async fn add(student: &Student, file: Vec<u8>) -> engine::Result<()> {
    drawings::change(&student.engine, &student.attempt().await, 1, Some(file), &[]).await
}

async fn saved(student: &Student) -> Vec<String> {
    let posed = attempts::question(&student.engine, &student.attempt().await, 1).await.unwrap();
    posed.drawings.unwrap().0
}

#[tokio::test]
async fn a_photo_is_kept_upright_once_without_its_metadata_and_for_its_author_alone() {
    let lab = Lab::with_one_question("", QUESTION).await;
    let (student, other) =
        (Student::consenting(&lab.engine).await, Student::consenting(&lab.engine).await);
    for _ in 0..2 {
        add(&student, photo(0)).await.unwrap();
    }
    let [hash] = &saved(&student).await[..] else { panic!("it is there once") };
    let kept = drawings::own(&lab.engine, &student.attempt().await, hash).await.unwrap();
    let mentions_home = |file: &[u8]| file.windows(4).any(|bytes| bytes == b"home");
    assert!(mentions_home(&photo(0)) && !mentions_home(&kept));
    assert_eq!(image::load_from_memory(&kept).unwrap().into_rgb8().dimensions(), (20, 40));
    let peek = drawings::own(&lab.engine, &other.attempt().await, hash).await;
    assert_refused(peek, "no such picture");

    drawings::change(&lab.engine, &student.attempt().await, 1, None, &[hash]).await.unwrap();
    assert!(lab.execute("SELECT hash FROM drawings").await.is_empty());
}

#[tokio::test]
async fn what_is_no_picture_too_large_too_many_or_too_late_is_refused() {
    let lab = Lab::with_one_question("", QUESTION).await;
    let student = Student::consenting(&lab.engine).await;
    assert_refused(add(&student, b"<svg/>".to_vec()).await, "no whole JPEG, PNG or WebP");
    assert_refused(add(&student, vec![0; drawings::SIZE_LIMIT + 1]).await, "15 MB");
    for shade in [0, 80, 160] {
        add(&student, photo(shade)).await.unwrap();
    }
    assert_refused(add(&student, photo(240)).await, "three pictures");
    student.finish(&[""]).await;
    let (attempt, kept) = (student.attempt().await, saved(&student).await);
    assert!(drawings::change(&lab.engine, &attempt, 1, None, &[&kept[0]]).await.is_err());
    assert_eq!(lab.execute("SELECT hash FROM drawings").await.len(), 3);

    let lab = Lab::with_one_question("", "").await;
    assert_refused(
        add(&Student::consenting(&lab.engine).await, photo(0)).await,
        "takes no pictures",
    );
}

#[tokio::test]
async fn a_drawn_answer_goes_to_a_grader_and_into_backups_but_not_the_archive_and_is_withdrawn() {
    let lab = Lab::with_one_question("audit_share = 0", QUESTION).await;
    let student = Student::consenting(&lab.engine).await;
    add(&student, photo(0)).await.unwrap();
    student.finish(&["7"]).await;
    lab.collect(&["7"]).await;
    checking::check_due(&lab.engine).await.unwrap();
    assert_eq!(
        lab.columns(TableName::Answers, &["drawing_count", "score"]).await,
        json!([[1, null], [0, 0.0]])
    );

    let grader = lab.member("ta", Role::Grader).await;
    let sheet = lab.next(&grader, Duty::Grade).await.unwrap();
    let hash = &saved(&student).await[0];
    let seat = lab.seat(&grader, Duty::Grade).await;
    let kept = drawings::to_grade(&seat, hash).await.unwrap();
    lab.score(&grader, &sheet, 2).await;
    assert_eq!(lab.columns(TableName::Answers, &["score"]).await, json!([[2.0], [0.0]]));

    let data = &lab.execute("SELECT data FROM drawings").await[0];
    let archive = export::archive(&lab.permit().await).await.unwrap();
    let mut archive = zip::ZipArchive::new(Cursor::new(archive)).unwrap();
    for place in 0..archive.len() {
        let mut bytes = Vec::new();
        archive.by_index(place).unwrap().read_to_end(&mut bytes).unwrap();
        assert!(bytes != kept && !String::from_utf8_lossy(&bytes).contains(data));
    }

    let folder = tempfile::tempdir().unwrap();
    let (file, copy) = (folder.path().join("backup"), Location::Folder(folder.path().join("copy")));
    backup::write(&lab.engine, Operator, &file).await.unwrap();
    backup::restore(&file, &copy).await.unwrap();
    let restored = Engine::open(&copy, Default::default()).await.unwrap();
    assert_eq!(drawings::own(&restored, &student.attempt().await, hash).await.unwrap(), kept);

    attempts::withdraw(&lab.engine, &student.attempt().await).await.unwrap();
    assert!(lab.execute("SELECT hash FROM drawings").await.is_empty());
}
