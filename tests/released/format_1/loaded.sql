CREATE TABLE holdings ("^name" VARCHAR, "@id" BIGINT, "value" DOUBLE, "bond#present" BOOLEAN, "bond.rate" BIGINT, "bond.due" DATE, "share#present" BOOLEAN, "share.@class" VARCHAR, "share.vote" BIGINT, "share.vote#count" BIGINT, "share.vote#min" BIGINT, "share.vote#mean" DOUBLE, "share.vote#max" BIGINT, "#record" VARCHAR, "#file" VARCHAR, "#position" BIGINT);
INSERT INTO holdings VALUES
('Example', '1', '65.5', 'true', '1', '2030-02-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="1"><value>65.5</value><bond><rate>1</rate><due>2030-02-15</due></bond></holding>', 'holdings.xml', '1'),
('Example', '2', '64.5', 'true', '1', '2030-03-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="2"><value>64.5</value><bond><rate>1</rate><due>2030-03-15</due></bond></holding>', 'holdings.xml', '2'),
('Example', '3', '46.5', NULL, NULL, NULL, 'true', 'A', '1', '2', '1', '1.5', '2', '<holding id="3"><value>46.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>', 'holdings.xml', '3'),
('Example', '4', '35.5', 'true', '2', '2030-05-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="4"><value>35.5</value><bond><rate>2</rate><due>2030-05-15</due></bond></holding>', 'holdings.xml', '4'),
('Example', '5', '32.5', 'true', '2', '2030-06-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="5"><value>32.5</value><bond><rate>2</rate><due>2030-06-15</due></bond></holding>', 'holdings.xml', '5'),
('Example', '6', '20.5', NULL, NULL, NULL, 'true', 'A', '1', '2', '1', '1.5', '2', '<holding id="6"><value>20.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>', 'holdings.xml', '6'),
('Example', '7', '21.5', 'true', '1', '2030-08-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="7"><value>21.5</value><bond><rate>1</rate><due>2030-08-15</due></bond></holding>', 'holdings.xml', '7'),
('Example', '8', '10.5', 'true', '3', '2030-09-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="8"><value>10.5</value><bond><rate>3</rate><due>2030-09-15</due></bond></holding>', 'holdings.xml', '8'),
('Example', '9', '76.5', NULL, NULL, NULL, 'true', 'A', '1', '2', '1', '1.5', '2', '<holding id="9"><value>76.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>', 'holdings.xml', '9'),
('Example', '10', '76.5', 'true', '4', '2030-02-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="10"><value>76.5</value><bond><rate>4</rate><due>2030-02-15</due></bond></holding>', 'holdings.xml', '10'),
('Example', '11', '18.5', 'true', '1', '2030-03-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="11"><value>18.5</value><bond><rate>1</rate><due>2030-03-15</due></bond></holding>', 'holdings.xml', '11'),
('Example', '12', '76.5', NULL, NULL, NULL, 'true', 'A', '1', '2', '1', '1.5', '2', '<holding id="12"><value>76.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>', 'holdings.xml', '12'),
('Example', '13', '91.5', 'true', '3', '2030-05-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="13"><value>91.5</value><bond><rate>3</rate><due>2030-05-15</due></bond></holding>', 'holdings.xml', '13'),
('Example', '14', '95.5', 'true', '2', '2030-06-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="14"><value>95.5</value><bond><rate>2</rate><due>2030-06-15</due></bond></holding>', 'holdings.xml', '14'),
('Example', '15', '90.5', NULL, NULL, NULL, 'true', 'A', '1', '2', '1', '1.5', '2', '<holding id="15"><value>90.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>', 'holdings.xml', '15'),
('Example', '16', '35.5', 'true', '1', '2030-08-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="16"><value>35.5</value><bond><rate>1</rate><due>2030-08-15</due></bond></holding>', 'holdings.xml', '16'),
('Example', '17', '98.5', 'true', '1', '2030-09-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="17"><value>98.5</value><bond><rate>1</rate><due>2030-09-15</due></bond></holding>', 'holdings.xml', '17'),
('Example', '18', '18.5', NULL, NULL, NULL, 'true', 'A', '1', '2', '1', '1.5', '2', '<holding id="18"><value>18.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>', 'holdings.xml', '18'),
('Example', '19', '27.5', 'true', '4', '2030-02-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="19"><value>27.5</value><bond><rate>4</rate><due>2030-02-15</due></bond></holding>', 'holdings.xml', '19'),
('Example', '20', '27.5', 'true', '1', '2030-03-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="20"><value>27.5</value><bond><rate>1</rate><due>2030-03-15</due></bond></holding>', 'holdings.xml', '20'),
('Example', '21', '76.5', NULL, NULL, NULL, 'true', 'A', '1', '2', '1', '1.5', '2', '<holding id="21"><value>76.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>', 'holdings.xml', '21'),
('Example', '22', '51.5', 'true', '3', '2030-05-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="22"><value>51.5</value><bond><rate>3</rate><due>2030-05-15</due></bond></holding>', 'holdings.xml', '22'),
('Example', '23', '95.5', 'true', '3', '2030-06-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="23"><value>95.5</value><bond><rate>3</rate><due>2030-06-15</due></bond></holding>', 'holdings.xml', '23'),
('Example', '24', '27.5', NULL, NULL, NULL, 'true', 'A', '1', '2', '1', '1.5', '2', '<holding id="24"><value>27.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>', 'holdings.xml', '24'),
('Example', '25', '85.5', 'true', '1', '2030-08-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="25"><value>85.5</value><bond><rate>1</rate><due>2030-08-15</due></bond></holding>', 'holdings.xml', '25'),
('Example', '26', '84.5', 'true', '1', '2030-09-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="26"><value>84.5</value><bond><rate>1</rate><due>2030-09-15</due></bond></holding>', 'holdings.xml', '26'),
('Example', '27', '87.5', NULL, NULL, NULL, 'true', 'A', '1', '2', '1', '1.5', '2', '<holding id="27"><value>87.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>', 'holdings.xml', '27'),
('Example', '28', '10.5', 'true', '2', '2030-02-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="28"><value>10.5</value><bond><rate>2</rate><due>2030-02-15</due></bond></holding>', 'holdings.xml', '28'),
('Example', '29', '15.5', 'true', '3', '2030-03-15', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<holding id="29"><value>15.5</value><bond><rate>3</rate><due>2030-03-15</due></bond></holding>', 'holdings.xml', '29'),
('Example', '30', '79.5', NULL, NULL, NULL, 'true', 'A', '1', '2', '1', '1.5', '2', '<holding id="30"><value>79.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>', 'holdings.xml', '30');
COMMENT ON TABLE holdings IS 'Read by sqldecomp with {"record": "holding", "carry": ["name"]}';
CREATE TABLE prices ("id" BIGINT, "day" DATE, "price" DOUBLE, "note" VARCHAR);
INSERT INTO prices VALUES
('1', '2024-01-31', '1234.5', 'a'),
('2', '2024-02-01', NULL, 'b'),
('3', '2024-02-02', '7.25', NULL);
COMMENT ON TABLE prices IS 'Read by sqldecomp with {"decimal": ",", "dates": "dmy", "markers": ["NA"]}';
