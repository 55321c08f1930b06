#include "io/table/table.hpp"
#include "io/text.hpp"
#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

using TableDates = Reading;

/// The dates of a table's rows, before they are put on an axis.
std::string dates_in(const std::string& text) {
  Names dates;
  for (const io::Moment& moment : io::parse_table(text, "table", {}).moments)
    dates.push_back(format_instant(moment.stamp, Calendar::standard));
  return io::listed(dates);
}

TEST_F(TableDates, ComeFromMonthsInOtherLanguages) {
  for (const char* head : {
           "Año,Ene,Feb,Mar,Abr,May,Jun,Jul,Ago,Sep,Oct,Nov,Dic,Total",
           "Année,Janvier,Février,Mars,Avril,Mai,Juin,Juillet,AOÛT,Septembre,Octobre,Novembre,Décembre,Total",
           "An,janv.,févr.,mars,avr.,mai,jui,jui,août,sept.,oct.,nov.,déc.,Total",
           "Jahr,Jan,Feb,Mär,Apr,Mai,Jun,Jul,Aug,Sep,Okt,Nov,Dez,Summe",
           "År,Jan,Feb,Mar,Apr,Maj,Jun,Jul,Aug,Sep,Okt,Nov,Dec,Summa",
           "Rok,Sty,Lut,Mar,Kwi,Maj,Cze,Lip,Sie,Wrz,Paź,Lis,Gru,Suma",
           "Год,Янв,Фев,Мар,Апр,Май,Июн,Июл,Авг,Сен,Окт,Ноя,Дек,Сумма",
           "Yıl,Ocak,Şubat,Mart,Nisan,Mayıs,Haziran,Temmuz,Ağustos,Eylül,Ekim,Kasım,Aralık,Toplam",
           "Year,J,F,M,A,M,J,J,A,S,O,N,D,Y",
           "Rok,I,II,III,IV,V,VI,VII,VIII,IX,X,XI,XII,Suma",
           "年,1月,2月,3月,4月,5月,6月,7月,8月,9月,10月,11月,12月,合计",
       }) {
    const Series series = read_table(std::string(head) + "\n1981,1,2,3,4,5,6,7,8,9,10,11,12,78\n");
    EXPECT_EQ(shown(series), "1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10 | 11 | 12") << head;
    EXPECT_EQ(period(series, 0), "1981-01-01 to 1981-02-01") << head;
  }
  EXPECT_EQ(dates_in("Año;Ene;Feb;Mar\n1 981;1,5;2;3\n"), "1981-01-01, 1981-02-01, 1981-03-01");
  EXPECT_EQ(dates_in("Año,Mes,Lluvia\n1981,Diciembre,1\n1982,Enero,2\n"), "1981-12-01, 1982-01-01");
  EXPECT_EQ(read_table("year,Julio,Marco,Voi\n1981,1,2,3\n").space.names, (Names{"Julio", "Marco", "Voi"}));
  EXPECT_EQ(dates_in("year,month,v\n1981,listopad,1\n1981,grudzień,2\n"), "1981-11-01, 1981-12-01");
  EXPECT_EQ(dates_in("year,month,v\n1981,listopad,1\n1981,studeni,2\n"), "1981-10-01, 1981-11-01");
}

TEST_F(TableDates, ComeFromDaysDownAndMonthsAcross) {
  for (const char* text : {"Year,Day,Jan,Feb,Mar\n2010,28,1,5,6\n2010,29,2,,7\n2010,30,3,-99,8\n2010,31,4,,9\n",
                           "Year Day Jan Feb Mar\n2010  28   1   5   6\n2010  29   2       7\n2010  30   3 -99   8\n"
                           "2010  31   4       9\n"}) {
    EXPECT_EQ(shown(read_table(text, {.until = "2010-01"})), "1 | 2 | 3 | 4");
    EXPECT_EQ(stamps(read_table(text, {.from = "2010-02", .until = "2010-02"})), "2010-02-28");
    EXPECT_EQ(shown(read_table(text, {.from = "2010-03"})), "6 | 7 | 8 | 9");
  }
}

TEST_F(TableDates, ComeFromTheNumbersOfDekadsAndPentads) {
  for (const char* text :
       {"year,month,dekad,v\n1981,1,2,5\n1981,1,3,6\n1981,2,1,7\n", "year,dekad,v\n1981,2,5\n1981,3,6\n1981,4,7\n",
        "year,month,dekad,v\n1981,1,2,5\n,,3,6\n,2,1,7\n",
        "ID,A\nLON,36\nLAT,1\n1981012,1500\n1981013,1600\n1981021,1700\n"})
    EXPECT_EQ(dates_in(text), "1981-01-11, 1981-01-21, 1981-02-01") << text;
  EXPECT_EQ(dates_in("year,dekad,Jan,Feb\n1981,2,5,6\n1981,3,7,8\n"), "1981-01-11, 1981-02-11, 1981-01-21, 1981-02-21");
  EXPECT_EQ(dates_in("year,month,pentad,v\n1981,1,6,5\n1981,2,1,6\n"), "1981-01-26, 1981-02-01");
  EXPECT_EQ(dates_in("date,v\n1981016,5\n1981021,6\n"), "1981-01-26, 1981-02-01");
  EXPECT_EQ(dates_in("year,pentad,v\n1981,71,5\n1981,72,6\n1982,1,7\n"), "1981-12-21, 1981-12-26, 1982-01-01");
  EXPECT_EQ(dates_in("year,pentad,v\n1984,72,5\n1984,73,6\n"), "1984-12-22, 1984-12-27");
  EXPECT_EQ(dates_in("date,v\n1981365,5\n1982001,6\n"), "1981-12-31, 1982-01-01");
  EXPECT_REFUSED(DataError, "or in a day of the year", dates_in("date,v\n1981011,5\n1981012,6\n"));
  EXPECT_REFUSED(DataError, "72 or 73", dates_in("year,pentad,v\n1981,1,5\n1981,2,6\n"));
  EXPECT_REFUSED(DataError, "line 4: expected a dekad or pentad of its month, found '4'",
                 dates_in("year,month,dekad,v\n1981,1,2,5\n1981,1,3,6\n1981,1,4,7\n"));
}

TEST_F(TableDates, MayEndInTheYearWhereNoOtherOrderFits) {
  std::string text;
  for (int day = 1; day <= 13; ++day) text += fmt::format("{},2,1981,0.5\n", day);
  EXPECT_EQ(period(read_table(text), 12), "1981-02-13 to 1981-02-14");
  EXPECT_REFUSED(DataError, "`time_columns`", read_table("1,2,1981,0.5\n2,2,1981,0.7\n"));
}

TEST_F(TableDates, RepeatAYearWrittenOnce) {
  const Series series = read_table("Year,Month,Rain\n1981,November,7\n,December,8\n1982,January,9\n,February,10\n");
  EXPECT_EQ(shown(series), "7 | 8 | 9 | 10");
  EXPECT_EQ(stamps(series), "1981-11-01 1981-12-01 1982-01-01 1982-02-01");
  EXPECT_REFUSED(DataError, "line 2: the cell under 'Year' is empty",
                 read_table("Year,Month,Rain\n,1,7\n1981,2,8\n,3,9\n"));
  EXPECT_REFUSED(DataError, "line 4: expected a date",
                 read_table("Year,Month,Rain\n1981,11,7\n1981,12,8\n,1,9\n1982,2,9\n"));
}

}  // namespace
}  // namespace eofcast::testing
