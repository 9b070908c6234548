package dev.berth.kube.records;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jboss.logging.Logger;

/** What is wrong with the records, for the status, the metrics and the log. Thread-safe. */
public final class RecordHealth {
  private static final Logger LOG = Logger.getLogger(RecordHealth.class);
  private static final int MOST_SHOWN = 10;

  private final String installation;
  private final SortedMap<String, String> failures = new TreeMap<>();
  private final SortedMap<String, String> unreadable = new TreeMap<>();

  public RecordHealth(String installation) {
    this.installation = installation;
  }

  /**
   * Reports a record that is damaged, or of a later format. Its keeper must leave it as it is.
   *
   * @param problem goes on from the record's name, such as "is damaged: it ends too soon"
   */
  public synchronized void unreadable(RecordName name, String problem) {
    String object = installation + "." + name;
    if (!problem.equals(unreadable.put(object, problem))) {
      LOG.warnf("The Record %s %s. Berth leaves it as it is", object, problem);
    }
  }

  /** Takes {@link #unreadable} back, for a record that was mended or deleted. */
  public synchronized void readable(RecordName name) {
    unreadable.remove(installation + "." + name);
  }

  synchronized void failed(String topic, String cause) {
    if (!cause.equals(failures.put(topic, cause))) {
      LOG.warnf("Cannot keep %s, and will try again: %s", topic, cause);
    }
  }

  synchronized void kept(String topic) {
    if (failures.remove(topic) != null) {
      LOG.infof("Keeping %s again", topic);
    }
  }

  /** How many topics failed in their keeper's last call. */
  public synchronized int failingTopics() {
    return failures.size();
  }

  public synchronized int unreadableRecords() {
    return unreadable.size();
  }

  /** A sentence for each cause. Empty if all is well. */
  public synchronized List<String> problems() {
    Map<String, List<String>> topics = new TreeMap<>();
    failures.forEach(
        (topic, cause) -> topics.computeIfAbsent(cause, unused -> new ArrayList<>()).add(topic));
    List<String> problems = new ArrayList<>();
    topics.forEach(
        (cause, names) -> problems.add("Cannot keep " + String.join(", ", names) + ": " + cause));
    unreadable.entrySet().stream()
        .limit(MOST_SHOWN)
        .forEach(entry -> problems.add("The Record " + entry.getKey() + " " + entry.getValue()));
    if (unreadable.size() > MOST_SHOWN) {
      problems.add((unreadable.size() - MOST_SHOWN) + " more Records cannot be read");
    }
    return problems;
  }
}
