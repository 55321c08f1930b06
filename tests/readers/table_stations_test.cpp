#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

using TableStations = Reading;

TEST_F(TableStations, TakeTheirPositionsFromRowsOrColumns) {
  for (const char* text : {
           "STN\tA\tB\nLAT\t-1.5\t2\nLON\t36\t37\n1981\t1\t2\n1982\t3\t4\n1983\t5\t6\n",
           "ID,A,B\nLON,36,37\nLAT,-1.5,2\nDAILY/ELEV,1131,6\n1981,1,2\n1982,3,4\n1983,5,6\n",
           "Station;A;B\nLatitude;1,5 S;2 N\nLongitude;36 E;37 E\n1981;1;2\n1982;3;4\n1983;5;6\n",
           "A,B,ID\n36,37,LON\n-1.5,2,LAT\n1,2,1981\n3,4,1982\n5,6,1983\n",
           "Lat,-1.5,2\nLon,36,37\nYear,A,B\n1981,1,2\n1982,3,4\n1983,5,6\n",
           "Station,Lat,Lon,1981,1982,1983\nA,-1.5,36,1,3,5\nB,2,37,2,4,6\n",
           "Station,Lat,Lon,1981,1982,1983\nA,-1.5,36,1,3,5\nB,2,37,2,4,6\nTotal,,,3,7,11\n",
           "ID,Name,Lon,Lat,Elev,1981,1982,1983,Mean\n1001,A,36,-1.5,9,1,3,5,3\n1002,B,37,2,9,2,4,6,4\n",
       }) {
    SCOPED_TRACE(text);
    const Series series = read_table(text);
    EXPECT_EQ(shown(series), "1 2 | 3 4 | 5 6");
    EXPECT_EQ(stamps(series), "1981-01-01 1982-01-01 1983-01-01");
    EXPECT_EQ(series.space.names, (Names{"A", "B"}));
    EXPECT_EQ(series.space.latitude, (Numbers{-1.5, 2}));
    EXPECT_EQ(series.space.longitude, (Numbers{36, 37}));
  }
  EXPECT_TRUE(noted(read_table("ID,A,B\nLON,36,-99\nLAT,1,-99\n1981,1,2\n").notes, "these stations lack one: B."));
  EXPECT_EQ(read_table("ID,63740,63741\nELEV,1131,6\n198101,1,2\n198102,3,4\n").space.names, (Names{"63740", "63741"}));
}

TEST_F(TableStations, MayBeNamedLikeOtherColumns) {
  const Series series = read_table("date,MN,ID,Mo,Lon,WY\n1981-01,68.8,58,65,58.3,1\n1981-02,145.3,37,92,45,2\n");
  EXPECT_EQ(series.space.names, (Names{"MN", "ID", "Mo", "Lon", "WY"}));
  const Series plain = read_table("date,mo,id,lon,v\n1981-01,1,7,58.3,5\n1981-02,2,7,58.3,6\n");
  EXPECT_EQ(shown(plain), "5 | 6");
  EXPECT_TRUE(noted(plain.notes, "not read as values: mo, id, lon."));
}

TEST_F(TableStations, AreNotReadFromTheirNumber) {
  EXPECT_EQ(shown(read_table("Product code,Bureau of Meteorology station number,Year,Month,Day,Rainfall amount (mm),"
                             "Period over which rainfall was measured (days),Quality\n"
                             "IDCJAC0009,066062,2010,01,01,0.0,,Y\nIDCJAC0009,066062,2010,01,02,0.9,1,Y\n")),
            "0 | 0.9");
  EXPECT_EQ(shown(read_table("Poste,date,RR\n75114,2010-01,1\n75114,2010-02,2\n75114,2010-03,3\n")), "1 | 2 | 3");
}

TEST_F(TableStations, AreNeverRowNumbersIdsOrFlags) {
  for (const char* head : {",n,date,RR,QRR,Source ID", "OBJECTID,Field1,date,RR,RR_flag,Quality code",
                           ",n,date,RR,sensor_no,Serial number"}) {
    std::string text = std::string(head) + "\n";
    for (int i = 1; i <= 3; ++i) text += fmt::format("{},{},2000-0{},{}.5,{},{}\n", 9 - 2 * i, 40 + i, i, i, i % 2, 77);
    EXPECT_EQ(shown(read_table(text)), "1.5 | 2.5 | 3.5") << head;
  }
  EXPECT_EQ(shown(read_table(",site,year,v\n0,A,2000,5\n1,A,2001,6\n0,B,2000,7\n1,B,2001,8\n")), "5 7 | 6 8");
  EXPECT_EQ(shown(read_table("id,site,year,v\n1,A,2000,5\n2,A,2001,6\n3,B,2000,7\n4,B,2001,8\n")), "5 7 | 6 8");
  scratch.write("a.txt", "id,year,v\n1,2000,5\n2,2001,6\n");
  scratch.write("b.txt", "id,year,v\n3,2002,7\n4,2003,8\n");
  EXPECT_EQ(shown(read(scratch.path("*.txt"))), "5 | 6 | 7 | 8");
  EXPECT_EQ(shown(read_table("id,Year,Jan,Feb\n1,2000,5,6\n2,2001,7,8\n", {.from = "2001"})), "7 | 8");
  EXPECT_REFUSED(DataError, "comes twice",
                 read_table("year,v,remark\n2000,1,a\n2001,2,a\n2002,3,a\n2003,4,a\n2003,5,b\n"));
}

TEST_F(TableStations, AreOneHoweverTheirNamesAreTyped) {
  const Series series =
      read_table("site,year,v\nSão Luís,2000,1\nB,2000,2\nSÃO\u00a0LUÍS,2001,3\nSa\u0303o  Luís.,2002,4\n");
  EXPECT_EQ(shown(series), "1 2 | 3 - | 4 -");
}

TEST_F(TableStations, AreToldApartByTheirId) {
  const std::string head = "STATION,NAME,DATE,PRCP\n", first = "C1,X,1981-01,1\nC1,X,1981-02,2\n";
  const Series two = read_table(head + first + "W2,X,1981-03,3\nW2,X,1981-04,4\n");
  EXPECT_EQ(shown(two), "1 - | 2 - | - 3 | - 4");
  EXPECT_EQ(two.space.names, (Names{"C1", "W2"}));
  EXPECT_EQ(shown(read_table(head + first + "C1,Y,1981-03,3\nC1,Y,1981-04,4\n")), "1 | 2 | 3 | 4");
  scratch.write("a.txt", head + first);
  scratch.write("b.txt", head + "W2,X,1981-03,3\n");
  scratch.write("c.txt", head + "C1,X,1981-04,4\n");
  EXPECT_EQ(shown(read(scratch.path("*.txt"))), "1 - | 2 - | - 3 | 4 -");
}

TEST_F(TableStations, AreChosenByNameOrId) {
  const std::string head = "STATION,NAME,DATE,PRCP\nW1,Alta,1981-01,1\n", text = head + "W2,Baja,1981-01,2\n";
  EXPECT_EQ(shown(read_table(text, {.variable = {"W2"}})), "2");
  EXPECT_EQ(shown(read_table(text, {.variable = {"Baja", "W1"}})), "2 1");
  EXPECT_EQ(shown(read_table(head, {.variable = {"W1"}})), "1");
}

TEST_F(TableStations, KeepTheirNamesWhenANewerFileRevisesTheEnd) {
  scratch.write("old.csv",
                "date,a,b\n2000-01-01,1,2\n2000-01-02,1,2\n2000-01-03,1,2\n2000-01-04,1,2\n2000-01-05,1,2\n");
  scratch.write("new.csv", "date,a,b\n2000-01-04,3,4\n2000-01-05,3,4\n2000-01-06,3,4\n");
  const Series series = read(scratch.path("*.csv"));
  EXPECT_EQ(shown(series), "1 2 | 1 2 | 1 2 | 1 2 | 1 2 | 3 4");
  EXPECT_EQ(series.space.names, (Names{"a", "b"}));
  EXPECT_TRUE(noted(series.notes, "overlap"));
}

TEST_F(TableStations, AreToldFromALongRevisionByTheirValues) {
  const auto stations = [&](double offset) {
    std::string archive = "year,v\n", recent = archive;
    for (int year = 1900; year < 2000; ++year) archive += fmt::format("{},{}\n", year, year % 2 * 10);
    for (int year = 1995; year < 2001; ++year) recent += fmt::format("{},{}\n", year, year % 2 * 10 + offset);
    return read({.files = {scratch.write("a.csv", archive), scratch.write("b.csv", recent)}}).space.names;
  };
  EXPECT_EQ(stations(0.1), Names{"v"});
  EXPECT_EQ(stations(30), (Names{"a", "b"}));
}

TEST_F(TableStations, AreToldFromARevisedCopy) {
  const auto stations = [&](double offset, const std::string& each_file) {
    std::string first = "year,v\n", second = first;
    for (int year = 1950; year < 2000; ++year) first += fmt::format("{},{}\n", year, year % 2 * 10);
    for (int year = 1950; year < 2002; ++year) second += fmt::format("{},{}\n", year, year % 2 * 10 + offset);
    return read({.files = {scratch.write("a.csv", first), scratch.write("b.csv", second)}, .each_file = each_file})
        .space.names;
  };
  EXPECT_EQ(stations(0.02, ""), Names{"v"});
  EXPECT_EQ(stations(5, ""), (Names{"a", "b"}));
  EXPECT_REFUSED(DataError, "`each_file = \"part\"`", stations(1, ""));
  EXPECT_EQ(stations(1, "part"), Names{"v"});
  EXPECT_EQ(stations(0.02, "station"), (Names{"a", "b"}));
}

TEST_F(TableStations, TakeFinalDataBeforePreliminaryOnes) {
  scratch.write("a_provisional.csv", "year,v\n2000,1\n2001,2\n2002,3\n");
  scratch.write("b.csv", "year,v\n2001,7\n2002,9\n");
  EXPECT_EQ(shown(read(scratch.path("*.csv"))), "1 | 7 | 9");
}

TEST_F(TableStations, KeepTheirNamesUnderDatesAcrossTheTop) {
  EXPECT_EQ(read_table(",1990,1991,1992\n101,1,2,3\n102,4,5,6\n").space.names, (Names{"101", "102"}));
  EXPECT_EQ(read_table("site,1990,1991,1992\nA,1,2,3\n").space.names, Names{"A"});
}

TEST_F(TableStations, AreNotMixedUp) {
  EXPECT_REFUSED(DataError, "line 3: expected the columns in the order",
                 read_table("year,a,b\n2000,1,2\nyear,b,a\n2001,4,3\n"));
  EXPECT_REFUSED(DataError, "`station_column`", read_table("year,pluvio,v\n2000,1,5\n2000,2,6\n2001,1,7\n2001,2,8\n"));
}

TEST_F(TableStations, DoNotNameTheQuantity) {
  const std::string text = "station,year,heat,wind\nRain,2000,1,2\nUlm,2000,3,4\n";
  EXPECT_EQ(read_table(text, {.variable = {"Rain heat"}}).variable.long_name, "heat");
  EXPECT_EQ(read_table("ID,Rain\nLAT,48\nLON,11\n2000,1\n").variable.long_name, "");
}

}  // namespace
}  // namespace eofcast::testing
