package dev.berth.importer;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class YarnXmlTest extends YarnFiles {
  private static final Path EXAMPLE = Path.of("deploy/examples/import/capacity-scheduler.xml");

  @Test
  void aFileAsEditorsSaveItImportsAsACleanOneDoes() throws IOException {
    Cli clean = Cli.run("import", "yarn", EXAMPLE.toString());
    String untidy =
        "\uFEFF\n "
            + Files.readString(EXAMPLE)
                .replace("<name>", "<!-- <name>old</name> --><name>\n  ")
                .replace(">60<", ">\n 6<!-- was 5 -->0\t<")
                .replace("Research,etl", " Research ,\n etl, ")
                .replace("</value>", "</value><ui><value>9</value><property/></ui>")
                .replace("\n", "\r\n");

    assertThat(clean.output()).contains("name: notebooks");
    for (Charset charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
      Path file = Files.writeString(directory.resolve("saved.xml"), untidy, charset);

      assertThat(Cli.run("import", "yarn", file.toString())).as(charset.name()).isEqualTo(clean);
    }
  }

  @Test
  void noOtherFileIsOpened() {
    String other = Path.of(write("other.txt", "unseen")).toUri().toString();
    String entity =
        """
        <!DOCTYPE configuration [<!ENTITY e SYSTEM "%s">]>
        <configuration><property><name>&e;</name></property></configuration>"""
            .formatted(other);
    String include = "<configuration><xi:include href=\"%s\"/></configuration>".formatted(other);

    assertThat(refusal(write("a.xml", entity)))
        .contains("a.xml:1: a DOCTYPE is not read")
        .doesNotContain("unseen");
    assertThat(refusal(write("b.xml", include))).contains("b.xml:1: <xi:include> is not read");
  }

  @Test
  void whatIsNoConfigurationIsNamed() {
    assertThat(refusal(scheduler("root.queues=<env name='Q'/>; root.capacity=<env/>")))
        .contains(":2: yarn.scheduler.capacity.root.queues holds the element <env>", ":3: ");
    assertThat(refusal(write("a.xml", "<configuration>\n<property>")))
        .contains("a.xml:2: this is not well-formed XML");
    assertThat(refusal(write("b.xml", "<allocations/>"))).contains("FairScheduler");
    assertThat(refusal(write("c.xml", " ".repeat(5 << 20)))).contains("is over 4 MiB");
    assertThat(refusal(directory.resolve("none.xml").toString())).contains("no such file");
  }
}
