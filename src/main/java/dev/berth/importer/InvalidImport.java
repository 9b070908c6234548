package dev.berth.importer;

import dev.berth.kube.manifest.Manifest;
import java.util.Collection;

/** The input cannot be imported. Each line of the message names a file and a cause. */
public final class InvalidImport extends RuntimeException {
  private static final long serialVersionUID = 1;

  public InvalidImport(String problem) {
    super(problem);
  }

  public InvalidImport(Manifest document, String pointer, String problem) {
    this("%s:%d: %s".formatted(document.file(), document.lineOf(pointer), problem));
  }

  public static void throwIfAny(Collection<String> problems) {
    if (!problems.isEmpty()) {
      throw new InvalidImport(String.join("\n", problems));
    }
  }
}
