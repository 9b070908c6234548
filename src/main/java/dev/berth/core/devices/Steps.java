package dev.berth.core.devices;

/** Is told the work of each test, and may throw to stop a search. */
public interface Steps {
  void spend(long steps);

  /** For a result that has been kept, so that a search that is stopped has still got further. */
  void keep(long steps);

  /**
   * False once too much has been worked out that no search's budget pays for, as for a verb or a
   * report.
   */
  boolean mayKeepMore();
}
