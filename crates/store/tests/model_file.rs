//! Round trips, and the message for each kind of bad file.

use std::fs;
use std::io::Write;

use sentval_store::{ALIGNMENT, AtomicFile, Error, Store, Writer, write_atomically};

fn add_sections(writer: &mut Writer) {
    writer.add("odd", b"abc").unwrap();
    writer.add("numbers", &[1u64, 2, 3]).unwrap();
    writer.add::<u32>("empty", &[]).unwrap();
    writer.add_json("labels", &["a", "b"]).unwrap();
    let mut streamed = writer.section("streamed").unwrap();
    streamed.write_all(b"one ").unwrap();
    streamed.extend(b"two").unwrap();
}

fn sample() -> Vec<u8> {
    let mut writer = Writer::in_memory();
    add_sections(&mut writer);
    writer.finish().unwrap()
}

#[test]
fn sections_come_back_aligned_and_outlive_their_store() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    let mut writer = Writer::create(&path).unwrap();
    add_sections(&mut writer);
    writer.finish().unwrap();
    assert_eq!(fs::read(&path).unwrap(), sample());

    for store in [Store::open(&path), Store::from_bytes(sample()), Store::from_static(&[sample().leak()])] {
        let store = store.unwrap();
        store.verify().unwrap();
        assert_eq!(&*store.bytes("streamed").unwrap(), b"one two");
        assert_eq!(store.json::<Vec<String>>("labels").unwrap(), ["a", "b"]);
        assert!(store.array::<u32>("empty").unwrap().is_empty());
        assert!(matches!(store.array::<u32>("odd"), Err(Error::Corrupt { .. })));
        assert!(matches!(store.bytes("other"), Err(Error::MissingSection { .. })));
        let numbers = store.array::<u64>("numbers").unwrap();
        drop(store);
        assert_eq!(*numbers, [1, 2, 3]);
        assert_eq!(numbers.as_ptr().addr() % ALIGNMENT, 0);
    }
}

#[test]
fn parts_unite_unless_a_name_repeats() {
    let mut writer = Writer::in_memory();
    writer.add("more", b"!").unwrap();
    assert!(matches!(writer.add("more", b"?"), Err(Error::DuplicateSection { .. })));
    let (first, second): (&[u8], &[u8]) = (sample().leak(), writer.finish().unwrap().leak());
    let united = Store::from_static(&[first, second]).unwrap();
    assert!(matches!(Store::from_static(&[first, first]), Err(Error::DuplicateSection { .. })));

    let mut writer = Writer::in_memory();
    writer.copy(&united, "more").unwrap();
    writer.copy(&united, "odd").unwrap();
    let copy = Store::from_bytes(writer.finish().unwrap()).unwrap();
    assert_eq!(copy.sections().collect::<Vec<_>>(), [("more", 1), ("odd", 3)]);
}

#[test]
fn every_truncation_is_called_one() {
    let bytes = sample();
    for length in 1..bytes.len() {
        assert!(matches!(Store::from_bytes(bytes[..length].to_vec()), Err(Error::Truncated { .. })), "{length}");
    }
}

#[test]
fn no_changed_byte_changes_a_section_unnoticed() {
    let good = Store::from_bytes(sample()).unwrap();
    for position in 0..sample().len() {
        let mut bytes = sample();
        bytes[position] ^= 1;
        let Ok(store) = Store::from_bytes(bytes) else { continue };
        for (name, _) in good.sections() {
            match store.bytes(name) {
                Ok(found) => assert_eq!(*found, *good.bytes(name).unwrap()),
                Err(error) => assert!(matches!(error, Error::Corrupt { .. }) && store.verify().is_err()),
            }
        }
    }
}

#[test]
fn foreign_and_newer_files_say_so() {
    assert!(matches!(Store::from_bytes(b"\\data\\\n".to_vec()), Err(Error::Foreign { .. })));
    assert!(matches!(Store::from_bytes(Vec::new()), Err(Error::Foreign { .. })));
    let mut newer = sample();
    newer[12] = 9;
    assert!(matches!(Store::from_bytes(newer), Err(Error::Newer { found: 9, .. })));
}

#[test]
fn an_abandoned_write_leaves_only_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    write_atomically(&path, "old").unwrap();
    AtomicFile::create(&path).unwrap().write_all(&[0; 100_000]).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    write_atomically(&path, "new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn replacing_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("model"), folder.path().join("link"));
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&path, &link).unwrap();
    write_atomically(&link, "new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
}
