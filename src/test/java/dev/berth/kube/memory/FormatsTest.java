package dev.berth.kube.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.WrittenGrounds;
import dev.berth.core.memory.Memory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The samples are what clusters have stored. If one no longer reads, the format has changed. */
class FormatsTest {
  private static final Path SAMPLES = Path.of("src/test/resources/records");

  private final EvictionFormat evictions = new EvictionFormat();
  private final MemoryFormat memory = new MemoryFormat();

  private static <T> List<T> readSamples(LineFormat<T> format) throws IOException {
    List<T> entries = new ArrayList<>();
    String file = format.topic() + "-" + format.version() + ".jsonl";
    for (String line : Files.readAllLines(SAMPLES.resolve(file))) {
      entries.add(format.read(line));
      assertThat(format.write(format.read(line)).json()).isEqualTo(line);
    }
    return entries;
  }

  @Test
  void everyKindOfMemoryHasASampleThatIsWrittenAsItWasRead() throws IOException {
    assertThat(readSamples(memory))
        .<Class<?>>extracting(Object::getClass)
        .hasSameElementsAs(
            Arrays.stream(Memory.class.getClasses())
                .filter(kind -> kind.isRecord() && !kind.equals(Memory.Pause.class))
                .toList());
  }

  @Test
  void theSampleOfAnEvictionIsWrittenAsItWasRead() throws IOException {
    assertThat(readSamples(evictions)).extracting(Decision::reason).containsExactly(Reason.RECLAIM);
  }

  @Test
  void anEvictionComesBackWithItsWordsAndItsTree() throws IOException {
    Decision decided = Evictions.RECLAIM.numbered(0);

    Decision read = evictions.read(evictions.write(decided).json());

    assertThat(read).usingRecursiveComparison().ignoringFields("grounds").isEqualTo(decided);
    assertThat(read.summary()).isEqualTo(decided.summary()).doesNotContain("asker");
    assertThat(read.remedy()).isEqualTo(decided.remedy());
    assertThat(read.tree()).isEqualTo(decided.tree());
  }

  @Test
  void everyRuleComesBackAndTextStaysText() throws IOException {
    for (Reason rule : Outcome.EVICTED.reasons()) {
      Decision decided =
          new Decision(
              Instant.EPOCH,
              Evictions.RECLAIM.pod(),
              Duration.ZERO,
              "q",
              "a/b",
              Outcome.EVICTED,
              rule,
              "\"}\n\r日本");

      assertThat(evictions.write(decided).json()).hasLineCount(1).isASCII();
      assertThat(evictions.read(evictions.write(decided).json())).isEqualTo(decided);
    }
  }

  @Test
  void aHugeTreeIsLeftOut() throws IOException {
    Step step = Step.of(Step.Kind.PROBLEM, "name", Step.State.INFO, "x".repeat(1000));
    Decision usual = Evictions.RECLAIM;
    var grounds =
        new WrittenGrounds("Why.", "", List.of(), List.of(), Collections.nCopies(600, step));
    Line line =
        evictions.write(
            new Decision(
                0,
                usual.at(),
                usual.pod(),
                usual.age(),
                "q",
                "a/b",
                usual.outcome(),
                usual.reason(),
                "",
                null,
                usual.counterpart(),
                grounds));

    assertThat(line.size()).isLessThan(1000);
    assertThat(evictions.read(line.json()).counterpart()).isEqualTo(usual.counterpart());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "null | the entry is missing",
        "{'kind':'Dream'} | Dream",
        "{'kind':'Dropouts','strikes':[]} | node is missing",
        "{'kind':'Dropouts','node':'n','strikes':[null]} | an item of strikes is missing",
        "{'kind':'Dropouts','node':'n','strikes':['+1000000000-12-31T23:59:59Z']} | out of range",
        "{'kind':'TurnedDown','pod':{'name':'p'},'nodes':[]} | namespace is missing",
        "{'kind':'Dropouts','node':'n','strikes':[]} {} | Trailing token"
      },
      quoteCharacter = '"')
  void aLineThatCouldHarmThePlannerIsRefused(String line, String cause) {
    assertThatIOException()
        .isThrownBy(() -> memory.read(line.replace('\'', '"')))
        .withMessageContaining(cause);
  }
}
