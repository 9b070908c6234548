package dev.berth.kube.manifest;

/** Something is wrong with a manifest. The message begins with the file and the line. */
public final class InvalidManifest extends RuntimeException {
  private static final long serialVersionUID = 1;

  public InvalidManifest(String file, String problem) {
    super(file + ": " + problem);
  }

  public InvalidManifest(String file, int line, String problem) {
    this(file + ":" + line, problem);
  }
}
