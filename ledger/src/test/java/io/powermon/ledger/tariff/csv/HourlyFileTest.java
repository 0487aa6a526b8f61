package io.powermon.ledger.tariff.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.ledger.tariff.Factor;
import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the files here, ~ stands for a line break. The ledger is in Berlin. */
class HourlyFileTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    private static final FileOptions NONE = inZone(null);

    private static FileOptions inZone(String zone) {
        return new FileOptions(PriceUnit.kWh, null, null, null, zone == null ? null : ZoneId.of(zone));
    }

    private static List<String> read(byte[] file, FileOptions options) throws Exception {
        return HourlyFile.read(new ByteArrayInputStream(file), Factor.price, options, BERLIN, "")
                .hours()
                .entrySet()
                .stream()
                .map(hour -> Instant.ofEpochSecond(hour.getKey()) + " "
                        + hour.getValue().stripTrailingZeros().toPlainString())
                .toList();
    }

    private static List<String> read(String file, FileOptions options) throws Exception {
        return read(file.replace("~", "\r\n").getBytes(UTF_8), options);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-03-14T12:00:00Z,1234.5~2026-03-14T13:00:00Z,-0.25",
                "Month end~HourUTC;HourDK;p~2026-03-14 12:00;2026-03-14 13:00;1234,5~2026-03-14 13:00;2026-03-14 14:00;-0,25",
                "time,price~2026-03-14 13:00,1234.5~2026-03-14 14:00,-0.25~",
                "Day-ahead prices~Exported;01.04.2026 09:00~~Von;Bis;Preis~14.03.2026 13:00;14.03.2026 14:00;1.234,5~;;~14.03.2026 14:00;14.03.2026 15:00;-0,25~Total;;1234,25",
                "sep=;~Datum;Zeit;Preis~14.3.26;13:00-14:00;1 234,50 €~14.3.26;14:00-15:00;−0,25 €",
                "\"MTU (UTC)\",\"Price\",\"Currency\"~\"14.03.2026 12:00 - 14.03.2026 13:00\",\"1234.5\",\"EUR\"~\"14.03.2026 13:00 - 14.03.2026 14:00\",\"-0.25\",\"EUR\"",
                "3/14/2026 2:00 PM\t-$0.25~3/14/2026 1:00:00 PM\t$1,234.50",
                "\"Mar 14, 2026 1:00 PM\",\"1234,5\"~14 März 2026 14:00,\"-0,25\"~2026-03-14 15:00,n/e",
                "Date,Hours,p~14-03-2026,13 - 14,1234.5~14-03-2026,14\u00a0-\u00a015,-0.25",
                "Date,Hour Ending,p~2026-03-14,14,1234.5~2026-03-14,15,-0.25~2026-03-14,24,",
                "Datum;Stunde;p~14 Mrz 2026;0;~14 Mrz 2026;13;1234,5~14 Mrz 2026;14;-0,25",
                "datetime_beginning_ept,p~3/14/2026 8:00:00 AM,1234.5~3/14/2026 9:00:00 AM,-0.25",
                "time_utc,time_ept,p~3/14/2026 12:00,3/14/2026 8:00,1234.5~3/14/2026 13:00,3/14/2026 9:00,-0.25",
                "MTU (CET/CEST);West, est.~14.03.2026 13:00;1234,5~14.03.2026 14:00;-0,25",
                "t;Preis ist West~14.03.2026 13:00;1234,5~14.03.2026 14:00;-0,25",
                "14.3.26 13:00;1234,5~14.3.26 14:00;1~14.3.26 14:15;-2~14.3.26 14:30;0~14.3.26 14:45;0~14.3.26 15:00;9",
                "14.3.26;13:00-13:29;1234~14.3.26;13:30-13:59;1235~14.3.26;14:00-14:59;-0,25",
                "t,p~2026-03-14T17:30+05:30,1.2345E3~t,p~2026-03-14T17:30+05:30,1234.50~2026/03/14 14:00,-.25"
            })
    void everySpellingGivesTheSameHours(String file) throws Exception {
        assertThat(read(file, NONE)).containsExactly("2026-03-14T12:00:00Z 1234.5", "2026-03-14T13:00:00Z -0.25");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void aByteOrderMarkIsRead(Charset charset) throws Exception {
        assertThat(read("\uFEFF2026-03-14 13:00;5".getBytes(charset), NONE)).containsExactly("2026-03-14T12:00:00Z 5");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "25.10.2026 01:00;1~25.10.2026 02:00;2~25.10.2026 02:00;3~25.10.2026 03:00;4",
                "25.10.2026 03:00;4~25.10.2026 02:00;3~25.10.2026 02:00;2~25.10.2026 01:00;1"
            })
    void theHourThatComesTwiceIsToldApartByItsOrder(String file) throws Exception {
        assertThat(read(file, NONE))
                .containsExactly(
                        "2026-10-24T23:00:00Z 1",
                        "2026-10-25T00:00:00Z 2",
                        "2026-10-25T01:00:00Z 3",
                        "2026-10-25T02:00:00Z 4");
    }

    @Test
    void theHourThatIsSkippedMayHaveAnEmptyRow() throws Exception {
        assertThat(read("29.03.2026 01:00;1~29.03.2026 02:00;~29.03.2026 03:00;2", NONE))
                .containsExactly("2026-03-29T00:00:00Z 1", "2026-03-29T01:00:00Z 2");
    }

    @Test
    void optionsSettleWhatTheFileLeavesOpen() throws Exception {
        var options = new FileOptions(
                PriceUnit.kWh,
                "austria",
                FileOptions.DateOrder.mdy,
                FileOptions.DecimalMark.point,
                ZoneOffset.ofHours(-5));
        assertThat(read("Time (EST);Germany;Austria~01/02/2026 00:00;7;1,250", options))
                .containsExactly("2026-01-02T05:00:00Z 1250");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\0', textBlock = """
            t;p~01/01/2026 23:00;5~01/02/2026 00:00;5             | line 3: "01/02/2026" is ambiguous
            26-03-14 13:00;5                                      | line 1: "26-03-14" is ambiguous
            13/03/2026 23:00;5~03/14/2026 00:00;5                 | line 2: "03/14/2026" is not a date in the order dmy
            t;p~2026-03-14 13:00;5~2026-03-14 14:00;1,250         | line 3: "1,250" is ambiguous
            2026-03-14 13:00;0,5~2026-03-14 14:00;0.5             | line 2: "0.5" is not a number with a decimal comma
            2026-03-14 13:00;0,5~2026-03-14 14:00;high            | line 2: "high" is not a number
            t,p~2026-03-14 13:00,0,5                              | line 2: "0,5" fills two columns
            t;p~2026-03-14 1300;5~2026-03-14 14:00;5              | line 2: "2026-03-14 1300" is not a date with a time
            2026-03-14 13:00;5~noon;5~2026-03-14 15:00;5          | line 2: "noon" is not a date with a time
            2026-02-30 13:00;5                                    | line 1: "2026-02-30" is not a date
            2026-03-14 24:00;5                                    | line 1: "2026-03-14 24:00" is the end of an hour
            2026-03-29 02:00;5                                    | line 1: "2026-03-29 02:00" does not exist in Europe/Berlin
            2026-10-25 01:00;5~2026-10-25 02:00;5                 | line 2: "2026-10-25 02:00" is ambiguous
            2026-03-14 13:00;5~2026-03-14 13:15;5                 | the file has no complete hour
            2026-03-14 13:00;5~2026-03-14 13:05;5                 | line 1: "2026-03-14 13:00" is not for an hour, a half hour or a quarter hour
            2026-03-14;13-14;5~2026-03-14;13:15-13:30;5           | line 2: "2026-03-14 13:15 - 13:30" overlaps the time on line 1
            2026-03-14 13:30;5                                    | line 1: "2026-03-14 13:30" is not the start of an hour
            2026-03-14 13:00;5~2026-03-14 13:00;6                 | line 2: "2026-03-14 13:00" is on line 1 too
            t;DE;AT~2026-03-14 13:00;5;6                          | line 2: several columns have numbers. Pick one with --column: 2 "DE", 3 "AT"
            MTU (CET);p~2026-03-14 13:00;5                        | a heading names the zone CET. Give the file's --zone, such as Europe/Berlin if
            time_est;p~2026-03-14 13:00;5                         | a heading names the zone EST
            times in cet~t;p~2026-03-14 13:00;5                   | a heading names the zone CET
            t (utc+5:30);p~2026-03-14 13:00;5                     | a heading names the zone UTC+5:30. Give the file's --zone, such as +05:30
            Date;Hour;p~2026-03-14;1;5~2026-03-14;2;5             | line 2: "2026-03-14 hour 1" is ambiguous
            Date;Hour;p~2026-10-25;24;5~2026-10-25;25;5           | line 3: "2026-10-25 hour 25" is past a day's 24 hours
            Date;Hour;p~2026-03-29;3;5~2026-03-30;24;5            | line 2: "2026-03-29 hour 3" does not exist in Europe/Berlin
            t;p~46095,541667;5                                    | line 2: "46095,541667" is a serial date
            t,p~1773489600,5                                      | line 2: "1773489600" is a serial date or a Unix time
            t,p~2026-03-14 13:00,                                 | line 2: "2026-03-14 13:00" has no number in its row
            {"prices": [5]}                                       | no row has a date with a time and a number
            End;Start;p~2026-03-14 14:00;2026-03-14 13:00;5       | the heading "End" says
            t;p~2026-03-14 13:00;(20.50)~2026-03-14 14:00;5       | line 2: "(20.50)" is not a number
            t;p~2026-03-14 13:00;5~2026-03-14 14:00;20,5 ¢        | line 3: "20,5 ¢" is not a number
            2026-03-14;00:00-06:00;5                              | line 1: "2026-03-14 00:00 - 06:00" is not for an hour
            2026-03-14 00:00 - 23:59;5                            | line 1: "2026-03-14 00:00 - 23:59" is not for an hour
            d;Hour ending;p~2026-03-14;0;5~2026-03-14;1;5         | the heading "d Hour ending" says
            Hour ending;p~2026-03-14 13:00;5                      | the heading "Hour ending" says
            t;p~2026-03-14;5                                      | line 2: "2026-03-14" has no time beside it
            """)
    void whatWouldTakeAGuessIsRefusedWithItsLine(String file, String message) {
        assertThatThrownBy(() -> read(file, NONE)).isInstanceOf(BadFile.class).hasMessageStartingWith(message);
    }

    @Test
    void hoursAsColumnsAreNamed() {
        assertThatThrownBy(() -> read("Date;Hour 1;Hour 2~14.03.2026" + ";20".repeat(24), NONE))
                .hasMessageStartingWith("line 2: \"14.03.2026\" has its hours as columns");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            HourUTC,          Europe/Copenhagen,
            Time (GMT),       Europe/London,
            MTU (CET/CEST),   +01:00,
            Time (CET),       UTC,
            beginning_ept,    -05:00,
            Time (UTC+1),     +02:00,
            HourUTC,          UTC,               2026-07-14T13:00:00Z
            MTU (CET/CEST),   Europe/Paris,      2026-07-14T11:00:00Z
            Time (CET),       Europe/Oslo,       2026-07-14T11:00:00Z
            Time (CET),       +01:00,            2026-07-14T12:00:00Z
            Time (UTC+01:00), Europe/Amsterdam,  2026-07-14T11:00:00Z
            Time (IST),       Europe/Dublin,     2026-07-14T12:00:00Z
            """)
    void theGivenZoneMustFitTheHeading(String heading, String zone, String starts) throws Exception {
        String file = heading + ";HB_WEST~2026-07-14 13:00;5";
        if (starts == null) {
            assertThatThrownBy(() -> read(file, inZone(zone))).hasMessageContaining("--zone " + zone + " differs");
        } else {
            assertThat(read(file, inZone(zone))).containsExactly(starts + " 5");
        }
    }

    /** Each quarter's figure is its number in the year, so an hour's mean tells whether it got its own four. */
    @ParameterizedTest
    @CsvSource({
        "Europe/Berlin, true, false",
        "Europe/Berlin, false, false",
        "Europe/Berlin, false, true",
        "Asia/Kolkata, true, true"
    })
    void aYearOfQuarterHoursGivesEachHourItsMean(ZoneId zone, boolean asRanges, boolean newestFirst) throws Exception {
        var clock = DateTimeFormatter.ofPattern("dd.MM.yyyy HH:mm").withZone(zone);
        Instant first = LocalDate.of(2026, 1, 1).atStartOfDay(zone).toInstant();
        List<String> rows = new ArrayList<>();
        for (long quarter = 0; quarter < 4 * 8760; quarter++) {
            Instant starts = first.plusSeconds(quarter * 900);
            rows.add(clock.format(starts) + (asRanges ? " - " + clock.format(starts.plusSeconds(900)) : "") + ";"
                    + quarter);
        }
        if (newestFirst) {
            Collections.reverse(rows);
        }

        var file = HourlyFile.read(
                new ByteArrayInputStream(String.join("\n", rows).getBytes(UTF_8)), Factor.price, NONE, zone, "");

        assertThat(file.means()).isEqualTo(8760);
        assertThat(file.hours())
                .hasSize(8760)
                .allSatisfy((starts, mean) ->
                        assertThat(mean.doubleValue()).isEqualTo((starts - first.getEpochSecond()) / 900.0 + 1.5));
    }

    @Test
    void aHugeFileIsRefused() {
        assertThatThrownBy(() -> read(new byte[HourlyFile.MOST_BYTES + 1], NONE))
                .hasMessageContaining("over 8 MiB");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Price (USD/kWh)", "SpotPriceDKK", "£/kWh", "Price [NOK]"})
    void aHeadingInAnotherCurrencyIsRefused(String heading) {
        assertThatThrownBy(() -> PriceUnit.requireCurrency("EUR", heading))
                .hasMessageContaining("accounting.currency is EUR");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Price (EUR/kWh)", "SpotPriceEUR", "€/kWh", "Price CET", "ALL AREAS price", ""})
    void aHeadingInTheSitesCurrencyOrInNoneIsTaken(String heading) {
        assertThatCode(() -> PriceUnit.requireCurrency("EUR", heading)).doesNotThrowAnyException();
    }
}
