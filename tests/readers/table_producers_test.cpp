#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

using Producers = Reading;

TEST_F(Producers, GiveJustTheirMeasurements) {
  for (const char* text : {
           "STATIONS_ID;MESS_DATUM;QN_6;  RS; RSF;eor\n 44;20200101; 9; 5.0; 6;eor\n 44;20200102; 9;-999; 0;eor\n"
           " 44;20200103; 3; 0.0; 0;eor\n",
           "STAID, SOUID,    DATE,   RR, Q_RR\n 1,35,20200101, 5, 0\n 1,35,20200102,-9999, 9\n 1,90,20200103, 0, 0\n",
           "# STN,YYYYMMDD,   RH, RHXH\n\n  260,20200101,    5, 3\n  260,20200102,     ,\n  260,20200103,   -1, 1\n",
           "Date Time, Water Level, Sigma, O or I (for verified), F, R, L, Quality\n2020-01-01 00:00,5,0.1,0,0,0,0,v\n"
           "2020-01-02 00:00,,,1,1,1,1,v\n2020-01-03 00:00,0,0.2,0,0,0,0,p\n",
           "# notes\nagency_cd\tsite_no\tdatetime\t1_00060\t1_00060_cd\n5s\t15s\t20d\t14n\t10s\n"
           "USGS\t0123\t2020-01-01\t5\tA\nUSGS\t0123\t2020-01-02\tIce\tP\nUSGS\t0123\t2020-01-03\tZFl\tP\n",
           "STATION,DATE,PRCP,PRCP_ATTRIBUTES\nU1,2020-01-01,5,\",,N,0700\"\nU1,2020-01-02,900,\",G,7,0700\"\n"
           "U1,2020-01-03,0,\"T,,7\"\n",
           "USC00000001,20200101,PRCP,5,,,7,0700\nUSC00000001,20200102,PRCP,900,,X,7,0700\n"
           "USC00000001,20200103,PRCP,0,T,,7,0700\n",
           "STATION,DATE,PRCP,PRCP_ATTRIBUTES,FRSHTT\n01001,2020-01-01,5,G,010000\n01001,2020-01-02,99.99,,000000\n"
           "01001,2020-01-03,0,G,000000\n",
           "Product code,Bureau of Meteorology station number,Year,Month,Day,Rainfall amount (millimetres),"
           "Period over which rainfall was measured (days),Quality\nIDCJAC0009,066062,2020,01,01,5,1,Y\n"
           "IDCJAC0009,066062,2020,01,02,40,3,Y\nIDCJAC0009,066062,2020,01,03,0,,Y\n",
           "system:index,rain,system:time_start,.geo\n20200101,5,1577836800000,{}\n20200102,,1577923200000,{}\n"
           "20200103,0,1578009600000,{}\n",
           "fecha;indicativo;nombre;prec\n2020-01-01;1X;A;5,0\n2020-01-02;1X;A;S/D\n2020-01-03;1X;A;Ip\n",
       }) {
    SCOPED_TRACE(text);
    const Series series = read_table(text);
    EXPECT_EQ(shown(series), "5 | - | 0");
    EXPECT_EQ(stamps(series), "2020-01-01 2020-01-02 2020-01-03");
    EXPECT_EQ(series.variable.units.find('n'), std::string::npos);
  }
}

TEST_F(Producers, HaveCodesForEachColumn) {
  EXPECT_EQ(shown(read_table("#YY MM DD hh mm WDIR WSPD WVHT PRES\n#yr mo dy hr mn degT m/s m hPa\n"
                             "2020 01 01 00 00 99 99.0 1 999.9\n2020 01 01 01 00 999 3 99.00 9999.0\n")),
            "99 - 1 999.9 | - 3 - -");
  EXPECT_EQ(shown(read_table("# STN,YYYYMMDD,TG,SQ\n260,20200101,-1,-1\n")), "-1 0");
}

TEST_F(Producers, MayListSeveralQuantities) {
  const Series series = read_table(
      "ID,DATE,ELEMENT,DATA_VALUE,M_FLAG,Q_FLAG,S_FLAG,OBS_TIME\nU1,20200101,TMAX,30,,,7,0700\n"
      "U1,20200101,PRCP,5,,,7,0700\nU2,20200101,PRCP,6,,,7,0700\n",
      {.variable = {"PRCP"}});
  EXPECT_EQ(shown(series) + " " + series.variable.name, "5 6 PRCP");
}

}  // namespace
}  // namespace eofcast::testing
