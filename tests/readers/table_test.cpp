#include "io/cpt_writer.hpp"
#include "io/table/cells.hpp"
#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

using Tables = Reading;

TEST_F(Tables, ReadsTheSameHoweverTheyAreSaved) {
  for (const char* text : {
           "date,a,b\n2024-01-30,1.5,-2\n2024-01-31,,1200\n",
           "\ufeffDate;a;b\r\n30.01.2024;1,5;-2\r\n;;\r\n31.01.2024;;1.200",
           "Sea "
           "level\nExported,2024-03-05\n\ndate,a,b,\n1/30/2024,1.5,\u22122,\n1/31/2024,#N/"
           "A,\"1,200\",\nTotal,1.5,1198,\n",
           "date\ta\tb\r\tmm\tmm\r31 Jan 2024\tNA\t1.2e3\r30-JAN-2024\t1.5\t-2\r",
           "# a comment, with 3 cells, too\n\"a\",\"b\",\"when\"\n1.5,-2,\"January 30, 2024\"\n NaN , 1200 ,\"Jan "
           "31st, 2024\"\n",
           "day,month,year,a,b\n30,1,2024,1.5,-2\n31,1,2024,-,1200\n",
           "YEAR DOY a b\n2024 30 1.5-2.0\n2024 31 M 1200\n",
           ",time,a,b,quality "
           "flag,remark\n0,2024-01-30T00:00:00+01:00,1.5,-2,1,ok\n1,2024-01-31T00:00:00+01:00,,1200,0,\"two\nlines\"\n",
           "sep=;\ndate;a;b\n20240130;1.5;-2\ndate;a;b\n20240131;;1200\n",
           "date,a,b\n45321,1.5,-2\n45322,,1200\n",
           "station,date,level\na,2024-01-30,1.5\nb,2024-01-30,-2\nb,2024-01-31,1200\n",
           "station,2024-01-29,2024-01-30,2024-01-31\na,,1.5,\nb,,-2,1200\n",
       }) {
    SCOPED_TRACE(text);
    const Series series = read_table(text);
    EXPECT_EQ(shown(series), "1.5 -2 | - 1200");
    EXPECT_EQ(stamps(series), "2024-01-30 2024-01-31");
    EXPECT_EQ(series.space.names, (Names{"a", "b"}));
  }
}

TEST_F(Tables, ReadsMonthsInEveryLayout) {
  for (const char* text : {
           "1999,11,7\n1999,12,8\n2000,1,9\n",
           "1999.0,11.0,7.0\n1999.0,12.0,8.0\n2000.0,1.0,9.0\n",
           "199911 7\n199912 8\n200001 9\n",
           "month,v\n1999-11,7\n1999-12,8\n2000-01,9\n",
           "Year,Month,v\n1999,Nov,7\n1999,December,8\n2000,Jan,9\n",
           "year,month,mm\n1999,11,7\n1999,12,8\n2000,1,9\n",
           "when;v\nNov 1999;7\nDec-1999;8\n1/2000;9\n",
           "1999.8750;  7; 0;000\n1999.9583;  8; 3;000\n2000.0417;  9; 0;000\n2000.1250;-99999;99;000\n",
           ("Title\nYear Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Annual\n1999 * * * * * * * * * * 7 8 "
            "7.5\n2000 9 * * * * * * * * * * * *\n"),
           (" 1999 2000\n 1999 -9.9 -9.9 -9.9 -9.9 -9.9 -9.9 -9.9 -9.9 -9.9 -9.9 7 8\n"
            " 2000 9 -9.9 -9.9 -9.9 -9.9 -9.9 -9.9 -9.9 -9.9 -9.9 -9.9 -9.9\n -9.9\n 1981 to 2010 base period\n"),
       }) {
    SCOPED_TRACE(text);
    const Series series = read_table(text);
    EXPECT_EQ(shown(series), "7 | 8 | 9");
    EXPECT_EQ(stamps(series), "1999-11-01 1999-12-01 2000-01-01");
    EXPECT_EQ(period(series, 2), "2000-01-01 to 2000-02-01");
  }
}

TEST_F(Tables, ReadsYearsHoursAndSeasons) {
  EXPECT_EQ(period(read_table("year,v\n1990,1\n1991,2\n"), 1), "1991-01-01 to 1992-01-01");
  EXPECT_EQ(shown(read_table("1990,1,5\n1991,2,6\n")), "1 5 | 2 6");
  EXPECT_EQ(stamps(read_table("2000,1,31,22,5\n2000,1,31,23,6\n")), "2000-01-31T22:00:00 2000-01-31T23:00:00");
  EXPECT_EQ(stamps(read_table("date,time,v\n2000-01-31,11:00 PM,5\n2000-02-01,12:00 AM,6\n")),
            "2000-01-31T23:00:00 2000-02-01");
  for (const char* text :
       {" SEAS YR ANOM\n OND 1950 1\n NDJ 1950 2\n DJF 1951 3\n", "Year,DJF,JFM,OND,NDJ\n1950,,,1,2\n1951,3,,,\n",
        "1950 * * * * * * * * * * 1 2\n1951 3 * * * * * * * * * * *\n ONI from CPC\n"}) {
    const Series series = read_table(text);
    EXPECT_EQ(stamps(series), "1950-11-01 1950-12-01 1951-01-01") << text;
    EXPECT_EQ(period(series, 1), "1950-11-01 to 1951-02-01") << text;
    EXPECT_EQ(period(series, 2), "1950-12-01 to 1951-03-01") << text;
  }
}

TEST_F(Tables, NamesAndPicksColumns) {
  const std::string text = "YR MON NINO3 ANOM NINO4 ANOM\n1982 1 25 0.5 28 -0.5\n";
  EXPECT_EQ(read_table(text).space.names, (Names{"NINO3", "NINO3 ANOM", "NINO4", "NINO4 ANOM"}));
  EXPECT_EQ(shown(read_table(text, {.variable = {"NINO4 ANOM", "nino3"}})), "-0.5 25");
  EXPECT_REFUSED(DataError, "it has NINO3, NINO3 ANOM", read_table(text, {.variable = {"NINO5"}}));
  EXPECT_EQ(shown(read_table("yr,mon,1,2\n1982,1,5,6\n", {.variable = {"2"}})), "6");
  const Series rain = read_table("date,rain fall (mm)\n2000-01-01,3\n");
  EXPECT_EQ(std::pair(rain.variable.name, rain.variable.units), std::pair(std::string("rain_fall"), std::string("mm")));
  const std::string gauges = "id,lat,lon,date,rain,heat\n71,5,100,2000-01-01,1,30\n72,25,110,2000-01-01,2,20\n";
  EXPECT_EQ(shown(read_table(gauges, {.variable = {"rain"}})), "1 2");
  EXPECT_EQ(shown(read_table(gauges, {.variable = {"rain"}, .latitude = {20, 30}})), "2");
}

TEST_F(Tables, ReadsNoaaHeadersAsPublished) {
  const Series weekly =
      read_table("Weekly SST data\n  Nino3\n Week SST SSTA\n 03JAN1990 23.4-0.4\n 10JAN1990 23.5 0.1\n");
  EXPECT_EQ(shown(weekly), "23.4 -0.4 | 23.5 0.1");
  EXPECT_EQ(weekly.space.names, (Names{"SST", "SSTA"}));
  const Series buoy =
      read_table("#YY MM DD hh mm WTMP\n#yr mo dy hr mn degC\n2000 01 01 00 50 14\n2000 01 01 01 50 1.E36\n");
  EXPECT_EQ(fmt::format("{} {} {}", stamps(buoy), shown(buoy), buoy.variable.units), "2000-01-01T00:50:00 14 degC");
  const std::string stacked = "ANOMALY\nYEAR JAN FEB\n1951** 1 2\nSTANDARDIZED DATA\nYEAR JAN FEB\n1951** 3 4\n";
  EXPECT_EQ(shown(read_table(stacked)), "1 3 | 2 4");
  EXPECT_EQ(shown(read_table(stacked, {.variable = {"standardized"}})), "3 | 4");
  EXPECT_EQ(period(read_table("YEAR DECJAN JANFEB FEBMAR\n1950 1 2 3\n"), 0), "1949-12-01 to 1950-02-01");
}

TEST_F(Tables, SaysWhatIsAmbiguous) {
  const std::string dates = "date,v\n01/02/2024,1\n01/03/2024,2\n";
  EXPECT_REFUSED(DataError, "ambiguous in '01/02/2024' on line 2", read_table(dates));
  EXPECT_EQ(stamps(read_table(dates, {.date_order = "dmy"})), "2024-02-01 2024-03-01");
  EXPECT_EQ(stamps(read_table(dates, {.date_order = "mdy"})), "2024-01-02 2024-01-03");
  EXPECT_REFUSED(DataError, "has the day first", read_table("date,v\n13/01/2024,1\n01/14/2024,2\n"));
  EXPECT_REFUSED(DataError, "four digits", read_table("date,v\n30/01/24,1\n31/01/24,2\n"));
  const std::string numbers = "date\tv\n2024-01-01\t2,784\n2024-01-02\t2,790\n";
  EXPECT_REFUSED(DataError, "'2,784' is ambiguous", read_table(numbers));
  EXPECT_REFUSED(DataError, "'2.784' is ambiguous", read_table("date;v\n2024-01-01;2.784\n"));
  EXPECT_EQ(shown(read_table("date,v\n2024-01-01,24.784\n")), "24.784");
  EXPECT_EQ(shown(read_table(numbers, {.decimal = "point"})), "2784 | 2790");
  EXPECT_EQ(shown(read_table(numbers, {.decimal = "comma"})), "2.784 | 2.79");
  EXPECT_EQ(shown(read_table("date;v\n2024-01-01;2,17\n2024-01-02;3\n", {.decimal = "point"})), "2.17 | 3");
  EXPECT_EQ(shown(read_table("date,v\n2024-01-01,2.17\n2024-01-02,3\n", {.decimal = "comma"})), "2.17 | 3");
  EXPECT_REFUSED(DataError, "set `decimal`", read_table(numbers + "2024-01-03\t2,17\n", {.decimal = "point"}));
}

TEST_F(Tables, OnlyQuotationMarksAroundACellAreTakenOff) {
  const auto cells = [](const std::string& rest) {
    const std::vector<std::string> all = io::split_cells("2024-01-01,1,2\n2024-01-02,1," + rest, "t", {}).rows[1].cells;
    return std::vector(all.begin() + 2, all.end());
  };
  using Cells = std::vector<std::string>;
  EXPECT_EQ(cells(R"("a,b", "c" ,"",)"), (Cells{"a,b", "c", "", ""}));
  EXPECT_EQ(cells(R"("the ""Old"" Mill","""")"), (Cells{R"(the "Old" Mill)", "\""}));
  EXPECT_EQ(cells(R"(5" gauge,"St "A" west",x)"), (Cells{"5\" gauge", R"(St "A" west)", "x"}));
  EXPECT_EQ(cells("\"two,\r\nlines\",x"), (Cells{"two, lines", "x"}));
}

TEST_F(Tables, NamesTheLineOfAFault) {
  const auto with = [&](const std::string& lines) { read_table("date,v\n2023-02-26,1\n2023-02-27,2\n" + lines); };
  EXPECT_REFUSED(DataError, "line 4: expected a number under v, found 'about 3'", with("2023-02-28,about 3\n"));
  EXPECT_REFUSED(DataError, "line 4: year 2023, month 2, day 29 is no date", with("2023-02-29,3\n"));
  EXPECT_REFUSED(DataError, "line 4: expected a date, found '2023-13-01'", with("2023-13-01,3\n"));
  EXPECT_REFUSED(DataError, "line 4: expected a date, found ''", with(",3\n2023-03-01,4\n"));
  EXPECT_REFUSED(DataError, "line 4: 2023-02-27 comes twice", with("2023-02-27,3\n"));
  EXPECT_REFUSED(DataError, "the widest from 2023-02-27 to 2203-02-28", with("2203-02-28,3\n"));
  EXPECT_REFUSED(DataError, "line 4: a quotation mark", with("2023-02-28,\"3\n2023-03-01,4\n"));
  EXPECT_REFUSED(DataError, "line 2: expected 2 cells, found 3",
                 read_table("date,v\n2023-02-26,1,5\n2023-02-27,2,5\n"));
  EXPECT_REFUSED(DataError, "line 3: expected 3 cells",
                 read_table("date a b\n2023-02-26 1 5\n2023-02-27 2\n2023-02-28 1 5\n"));
  EXPECT_REFUSED(DataError, "line 1: expected a date", read_table("c. 1897,8,2,5\n1897,8,3,6\n1897,8,4,7\n"));
  EXPECT_REFUSED(DataError, "no rows of data", read_table("date,v\n"));
  EXPECT_REFUSED(DataError, "no column of dates", read_table("a,b\n1,2\n3,4\n"));
}

TEST_F(Tables, ReadsOtherEncodingsOnRequest) {
  const std::string text = "date,K\xf8ge\n2024-01-01,1\n";
  EXPECT_REFUSED(DataError, "line 1: this is not UTF-8", read_table(text));
  EXPECT_EQ(read_table(text, {.encoding = "CP1252"}).space.names, Names{"Køge"});
  EXPECT_REFUSED(UsageError, "`encoding`", read_table(text, {.encoding = "runes"}));
}

TEST_F(Tables, TreatsCodesAsMissingWhenFarOutsideTheData) {
  const std::string text =
      "year,index,rain,level\n2000,1,0,-1200\n2001,99.99,1500,-999\n2002,-99.99,-999,900\n2003,2,99.99,-32767\n";
  const Series series = read_table(text);
  EXPECT_EQ(shown(series), "1 0 -1200 | - 1500 -999 | - - 900 | 2 99.99 -");
  EXPECT_TRUE(noted(series.notes, "Treated -32767 as missing in 1 cell"));
  EXPECT_TRUE(noted(series.notes, "Kept -999"));
  EXPECT_EQ(shown(read_table(text, {.missing = {-999}})), "1 0 -1200 | 99.99 1500 - | -99.99 - 900 | 2 99.99 -32767");
}

TEST_F(Tables, JudgesCodesOnTrainingRowsAlone) {
  const io::ReadOptions options{.training_rows = [](const TimeAxis&) { return 3; }};
  const std::string past = "year,v\n2000,1\n2001,99.99\n2002,3\n";
  EXPECT_EQ(shown(read_table(past + "2003,4\n", {}, options)), "1 | - | 3 | 4");
  EXPECT_EQ(shown(read_table(past + "2003,120\n", {}, options)), "1 | - | 3 | 120");
  EXPECT_EQ(shown(read_table(past + "2003,120\n")), "1 | 99.99 | 3 | 120");
}

TEST_F(Tables, JoinsFilesByTimeOrByStation) {
  scratch.write("late.csv", "date,b,a\n2000-01-02,4,3\n2000-01-03,6,5\n");
  scratch.write("soon.csv", "date,a,b\n2000-01-01,1,2\n2000-01-02,3,\n");
  const Series joined = read(scratch.path("*.csv"));
  EXPECT_EQ(shown(joined), "1 2 | 3 4 | 5 6");
  EXPECT_TRUE(noted(joined.notes, "overlap"));
  scratch.write("d1.txt", "2000,1,1,10\n2000,1,2,11\n");
  scratch.write("d2.txt", "2000,1,1,20\n2000,1,2,21\n");
  const Series gauges = read(scratch.path("*.txt"));
  EXPECT_EQ(shown(gauges), "10 20 | 11 21");
  EXPECT_EQ(gauges.space.names, (Names{"d1", "d2"}));
}

const std::string cpt_start = "xmlns:cpt=http://iri.columbia.edu/CPT/v10/\n";

TEST_F(Tables, ReadsAndWritesCptStations) {
  const std::string text =
      cpt_start +
      "cpt:nfields=1\ncpt:T\t1979-12/1980-02\t1980-12/1981-02\n"
      "cpt:field=prcp, cpt:nrow=2, cpt:ncol=2, cpt:row=T, cpt:col=station, cpt:units=mm, cpt:missing=-999\n"
      "\tA\tB\ncpt:X\t-73.8\t10\ncpt:Y\t42.75\t5\n1979-12/1980-02\t1.5\t-999\n1980-12/1981-02\t3\t4\n";
  const Series series = read_table(text);
  EXPECT_EQ(shown(series), "1.5 - | 3 4");
  EXPECT_EQ(period(series, 0), "1979-12-01 to 1980-03-01");
  EXPECT_EQ(series.space.latitude, (Numbers{42.75, 5}));
  EXPECT_EQ(io::cpt_text(series), text);
  EXPECT_REFUSED(DataError, "truncated", read_table(text.substr(0, text.rfind("1980-12/"))));

  Series awkward = series;
  awkward.space.names = {"San Diego", "=1+1"};
  awkward.values(0, 0) = -999;
  const Series back = read_table(io::cpt_text(awkward));
  EXPECT_EQ(shown(back), "-999 - | 3 4");
  EXPECT_EQ(back.space.names, (Names{"San_Diego", "_1+1"}));
}

TEST_F(Tables, ReadsAndWritesCptGrids) {
  const Series series =
      read_table(cpt_start +
                 "cpt:nfields=1\n"
                 "cpt:field=prec, cpt:T=1980-06/09, cpt:nrow=2, cpt:ncol=2, cpt:row=Y, cpt:col=X, cpt:missing=-999.\n"
                 " 68 69\n6 3 -999\n5 1 2\ncpt:T=1981-06/09\n 68 69\n6 6 -999\n5 4 5\n");
  EXPECT_EQ(shown(series), "1 2 3 | 4 5 6");
  EXPECT_EQ(period(series, 1), "1981-06-01 to 1981-10-01");
  const Series back = read_table(io::cpt_text(series));
  EXPECT_EQ(shown(back), shown(series));
  EXPECT_EQ(back.time.periods, series.time.periods);
  EXPECT_EQ(back.space.longitude, series.space.longitude);

  const std::string week = "cpt:field=t, cpt:nrow=1, cpt:ncol=1, cpt:row=T, cpt:col=index\n\tA\n2020-01-01/07\t1\n";
  EXPECT_EQ(period(read_table(cpt_start + week), 0), "2020-01-01 to 2020-01-08");

  const io::TercileForecast forecast{series.time.periods[1], {{1, 3, 0.2F}, {1, 3, 0.3F}, {1, 3, 0.5F}}};
  for (const Space& space : {series.space, Space::of_stations({"a", "b", "c"})}) {
    const std::string text = io::cpt_tercile_text(series.variable, space, Calendar::standard, {forecast});
    EXPECT_TRUE(text.starts_with(cpt_start + "cpt:ncats=3\ncpt:field=prec, cpt:C=1, cpt:clim_prob=0.333"));
    EXPECT_EQ(shown(read_table(text, {.level = 3})), "50 50 50");
  }
}

}  // namespace
}  // namespace eofcast::testing
