package dev.berth.core.decision;

import java.util.List;

/**
 * Why a pod waits.
 *
 * @param advice the remedy; if there are {@code blanks}, with a {@code %s} for each
 */
public record WaitingGrounds(
    String cause,
    String advice,
    List<Figure> blanks,
    List<Figure> queue,
    List<Figure> request,
    List<Step> steps)
    implements Grounds {
  public WaitingGrounds {
    cause = Text.clip(cause);
    advice = Text.clip(advice);
    blanks = List.copyOf(blanks);
    queue = List.copyOf(queue);
    request = List.copyOf(request);
    steps = List.copyOf(steps);
  }

  @Override
  public String summary() {
    return Text.clip("It waits because " + cause + ".");
  }

  @Override
  public String remedy() {
    return blanks.isEmpty()
        ? advice
        : advice.formatted(blanks.stream().map(Figure::value).toArray());
  }
}
