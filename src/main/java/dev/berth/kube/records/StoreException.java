package dev.berth.kube.records;

/** A call of a {@link RecordStore} failed, and may be tried again. The message is for operators. */
public class StoreException extends Exception {
  private static final long serialVersionUID = 1L;

  public StoreException(String message) {
    super(message);
  }

  /** The record is not as the caller last saw it. Read it again before the next write. */
  public static final class Conflict extends StoreException {
    private static final long serialVersionUID = 1L;

    public Conflict(RecordName name) {
      super("the record " + name + " has changed since it was read");
    }
  }
}
