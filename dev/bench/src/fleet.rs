//! Copies of `examples/shop`, spread over fifty namespaces.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;

fn application(shop: &str, number: usize) -> String {
    shop.replace("shop", &format!("app{number}"))
        .replace("namespace: dev", &format!("namespace: team{}", number % 50))
}

/// Every resource gets a misspelled key, and a name that is near the one by which others refer to it.
pub fn broken(shop: &str) -> String {
    shop.replace("metadata:\n  name: shop", "metadata:\n  lables: {}\n  name: shopx")
        .replace("      name: shop\n", "      name: shopx\n")
}

pub fn write_stream(shop: &str, applications: usize, path: PathBuf) -> Result<PathBuf> {
    let mut stream = BufWriter::new(File::create(&path)?);
    (0..applications).try_for_each(|number| stream.write_all(application(shop, number).as_bytes()))?;
    stream.flush()?;
    Ok(path)
}

pub fn write_tree(shop: &str, applications: usize, root: &Path) -> Result<()> {
    for number in 0..applications {
        let folder = root.join(format!("team{}", number % 50));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("app{number}.yaml")), application(shop, number))?;
    }
    Ok(())
}
